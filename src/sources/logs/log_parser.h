#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "net/flow_update.h"
#include "sources/logs/line_parser.h"
#include "sources/logs/log_records.h"

namespace neuropulse {

// Turns the lines of one log, of any known kind, into flows and events.
class LogParser {
 public:
  explicit LogParser(const Input& input = {})
      : json_(MakeJsonParser(input)), columns_(MakeColumnParser(input)) {}

  // Nothing for a line that gives neither. Throws Error, with the cause alone, for a bad one. If
  // the line `is_cut`, its next piece follows.
  std::optional<Flow> Parse(std::string_view line, bool is_cut = false);
  // A line of JSON may hold several records. Unless this is empty, it must be parsed next, also
  // after an error.
  std::string_view rest() const { return records_.rest(); }

  // Those of the flow which Parse just gave.
  const LogRow& row() const { return *row_; }
  Origin origin() const { return origin_; }
  // Whether the last line belongs to a known log, even if it gave nothing.
  bool knew_line() const { return knew_line_; }

  bool has_lines() const { return parser_ != nullptr || records_.is_json_stream(); }
  bool is_in_record() const { return records_.is_in_object(); }
  // As those of LineParser.
  std::string Complaint() const;
  std::string header() const { return records_.is_json_stream() ? "[" : columns_->header(); }

 private:
  LineParser& ParserFor(std::string_view record);
  LogRow* FindRow(std::string_view line, bool is_cut);

  LogRecords records_;
  std::unique_ptr<LineParser> json_;
  std::unique_ptr<LineParser> columns_;
  std::unique_ptr<LineParser> tuples_ = MakeTupleParser();
  LineParser* parser_ = nullptr;
  bool has_records_ = false;
  bool knew_line_ = false;
  LogRow* row_ = nullptr;
  Origin origin_ = Origin::kLog;
};

}  // namespace neuropulse
