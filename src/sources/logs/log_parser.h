#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "net/flow_update.h"
#include "sources/logs/line_parser.h"

namespace neuropulse {

// Turns the lines of one log, of any known kind, into flows.
class LogParser {
 public:
  explicit LogParser(const Input& input = {})
      : json_(MakeJsonParser(input)), columns_(MakeColumnParser(input)) {}

  // Nothing for a line that is no flow. Throws Error, with the cause alone, for a bad one.
  std::optional<Flow> Parse(std::string_view line);
  // Those of the flow which Parse just gave.
  const LogRow& row() const { return *row_; }
  Origin origin() const { return origin_; }

  bool has_lines() const { return parser_ != nullptr; }
  bool is_json() const { return parser_ == json_.get(); }
  bool has_flows() const { return has_flows_; }
  // As those of LineParser.
  std::string Complaint() const { return has_flows_ || !has_lines() ? "" : parser_->Complaint(); }
  std::string header() const { return columns_->header(); }

 private:
  std::unique_ptr<LineParser> json_;
  std::unique_ptr<LineParser> columns_;
  LineParser* parser_ = nullptr;
  bool has_flows_ = false;
  LogRow* row_ = nullptr;
  Origin origin_ = Origin::kLog;
};

}  // namespace neuropulse
