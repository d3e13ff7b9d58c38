#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "neuropulse/flows.h"
#include "tables/numbers.h"

namespace neuropulse {

class LogRow;

// One tool's log of flows.
struct LogFormat {
  std::string_view name;
  std::string_view advice = {};  // Ends the message about missing fields.
  // For each field, the names that it goes by. The first few must be present.
  std::vector<std::vector<std::string_view>> fields;
  size_t required;
  // Nothing for a row that is not an IP flow. Throws Error, with the cause alone, for a bad one.
  std::optional<Flow> (*read)(LogRow& row);
  bool is_one_way = false;  // Each direction has a row of its own.
  bool has_labels = false;  // Then its last two fields are a label and its detail.
};

// The names of a field, given the column that the user names for labels.
std::vector<std::string_view> FieldNames(const LogFormat& format, size_t field,
                                         const std::string& label);

const LogFormat& ZeekFormat();
const LogFormat& EveFormat();
const LogFormat& ArgusFormat();
const LogFormat& NfdumpFormat();
const LogFormat& CicFormat();

// The fields of one row, in its format's order. A value that does not fit throws Error.
class LogRow {
 public:
  LogRow(const LogFormat& format, DecimalMark mark)
      : format_(format), cells_(mark), texts_(format.fields.size()) {}

  const LogFormat& format() const { return format_; }
  void Clear() { std::ranges::fill(texts_, ""); }
  void Set(size_t field, std::string_view text) { texts_[field] = text == "-" ? "" : text; }

  bool Has(size_t field) const { return !texts_[field].empty(); }
  std::string_view Text(size_t field) const { return texts_[field]; }

  std::string_view Label() const { return format_.has_labels ? texts_.end()[-2] : ""; }
  std::string_view LabelDetail() const { return format_.has_labels ? texts_.back() : ""; }

  // An absent number is 0.
  uint64_t Count(size_t field, double highest = 1e18);
  uint16_t Port(size_t field) { return static_cast<uint16_t>(Count(field, 65535)); }
  Microseconds Duration(size_t field, Microseconds unit = std::chrono::seconds(1));

  // A date, or seconds or milliseconds since 1970.
  Microseconds Time(size_t field);
  Address Host(size_t field) const;
  // By name or number.
  uint8_t Protocol(size_t field);

  [[noreturn]] void Reject(size_t field, std::string_view wanted) const;

 private:
  double Number(size_t field, const Cell& cell, double highest) const;

  const LogFormat& format_;
  CellReader cells_;
  CellReader whole_cells_{DecimalMark::kUnknown};
  std::vector<std::string_view> texts_;
};

}  // namespace neuropulse
