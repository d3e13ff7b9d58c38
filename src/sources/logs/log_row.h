#pragma once

#include <algorithm>
#include <any>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "neuropulse/flows.h"
#include "tables/numbers.h"

namespace neuropulse {

class LogRow;

// One tool's log of flows or events.
struct LogFormat {
  std::string_view name;
  std::string_view advice = {};  // Ends the message about missing fields.
  // For each field, the names that it goes by. The first few must be present, and the last of those
  // tells this format's JSON records from others.
  std::vector<std::vector<std::string_view>> fields;
  size_t required;
  // Nothing for a row that is not an IP flow. Throws Error, with the cause alone, for a bad one.
  std::optional<Flow> (*read)(LogRow& row);
  bool is_one_way = false;          // Its rows are parts of flows, which need Pairing.
  bool has_labels = false;          // Then its last two fields are a label and its detail.
  std::string_view zeek_path = {};  // Zeek's own name for the log, such as "conn".
  // Further names of some fields, for JSON. They are those of Filebeat's Zeek module.
  std::vector<std::pair<size_t, std::string_view>> json_names = {};

  // Whether it may be the log that Zeek's `#path` or `_path` names. Sites add to those names.
  bool Fits(std::string_view path) const {
    return path.empty() || path.find(zeek_path) != std::string_view::npos;
  }
};

// The names of a field, given the column that the user names for labels.
std::vector<std::string_view> FieldNames(const LogFormat& format, size_t field,
                                         const std::string& label);

const LogFormat& ZeekFormat();
std::span<const LogFormat> ZeekEventFormats();
const LogFormat& EveFormat();
const LogFormat& ArgusFormat();
const LogFormat& NfdumpFormat();
const LogFormat& NfdumpJsonFormat();
const LogFormat& CicFormat();
const LogFormat& AwsFormat();
const LogFormat& GcpFormat();

// Takes the first item off a list that has commas between its items.
std::string_view TakeItem(std::string_view& list);

// The fields of one row, in its format's order. A value that does not fit throws Error.
class LogRow {
 public:
  LogRow(const LogFormat& format, DecimalMark mark)
      : format_(format), cells_(mark), texts_(format.fields.size()) {}

  const LogFormat& format() const { return format_; }
  // Zeek has two marks for a missing value.
  void Set(size_t field, std::string_view text) {
    texts_[field] = text == "-" || text == "(empty)" ? "" : text;
  }

  // For columns, which a spreadsheet may have saved. Zeek's times are numbers already.
  void AllowSerialDates() { may_have_serial_dates_ = format_.zeek_path.empty(); }

  bool Has(size_t field) const { return !texts_[field].empty(); }
  std::string_view Text(size_t field) const { return texts_[field]; }
  bool IsTrue(size_t field) const {
    return Text(field).starts_with('t') || Text(field).starts_with('T');
  }

  // What the format keeps from one row to the next.
  template <typename T>
  T& Memory() {
    return memory_.has_value() ? *std::any_cast<T>(&memory_) : memory_.emplace<T>();
  }

  // For a format that has both one-way records and others. It holds until it is set again.
  void set_one_way(bool is_one_way) { is_one_way_ = is_one_way; }
  bool is_one_way() const { return is_one_way_; }

  std::string_view Label() const { return format_.has_labels ? texts_.end()[-2] : ""; }
  std::string_view LabelDetail() const { return format_.has_labels ? texts_.back() : ""; }

  // Rejects the row if one of these is absent, or is a placeholder such as n/a.
  void Require(std::initializer_list<size_t> fields);

  // An absent number is 0.
  uint64_t Count(size_t field, double highest = 1e18);
  uint16_t Port(size_t field) { return static_cast<uint16_t>(Count(field, 65535)); }
  Microseconds Duration(size_t field, Microseconds unit = std::chrono::seconds(1));

  // A date, or seconds or milliseconds since 1970.
  Microseconds Time(size_t field, bool has_day_first = false);
  // Up to the time in `field`. A clock that stepped back makes a flow end before it starts.
  Microseconds Since(Microseconds start, size_t field) {
    return std::max(Time(field) - start, Microseconds());
  }
  Address Host(size_t field) const;
  // By name or number.
  uint8_t Protocol(size_t field);

  [[noreturn]] void Reject(size_t field, std::string_view wanted) const;

 private:
  void CheckSpreadsheetTime(size_t field, bool has_day_first);
  double Number(size_t field, const Cell& cell, double highest) const;

  const LogFormat& format_;
  CellReader cells_;
  CellReader whole_cells_{DecimalMark::kUnknown};
  std::vector<std::string_view> texts_;
  std::any memory_;
  bool is_day_first_ = false;
  bool is_one_way_ = format_.is_one_way;
  bool may_have_serial_dates_ = false;
};

}  // namespace neuropulse
