#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "sources/logs/log_row.h"

namespace neuropulse {

// Finds the fields in the lines of a log.
class LineParser {
 public:
  virtual ~LineParser() = default;

  // The line's row, which is valid until the next call, or null for a header, a comment or another
  // kind of record. Throws Error, with the cause alone, for a bad line.
  virtual LogRow* Parse(std::string_view line) = 0;

  // Why no line gave a flow. Nothing if the log is of a known kind, and merely empty.
  virtual std::string Complaint() const = 0;

  // A line that prepares a new parser for the rows to come, if they need one.
  virtual std::string header() const { return ""; }
};

// One object in each line, from Zeek or Suricata.
std::unique_ptr<LineParser> MakeJsonParser(const Input& input);

// Columns under a header, which may change along the way.
std::unique_ptr<LineParser> MakeColumnParser(const Input& input);

}  // namespace neuropulse
