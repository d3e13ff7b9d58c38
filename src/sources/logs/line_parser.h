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

  // Why no line gave a record. Nothing if the log is of a known kind, and merely empty.
  virtual std::string Complaint() const = 0;

  // A line that prepares a new parser for the rows to come, if they need one.
  virtual std::string header() const { return ""; }
};

// One object in each line, perhaps behind a syslog prefix, or with a line as its `message`.
std::unique_ptr<LineParser> MakeJsonParser(const Input& input);

// Columns under a header, which may change along the way.
std::unique_ptr<LineParser> MakeColumnParser(const Input& input);

// The flow tuples of Azure, each as a JSON string.
std::unique_ptr<LineParser> MakeTupleParser();

// The JSON object with which the line begins, or which follows its syslog prefix. Else nothing.
std::string_view JsonOf(std::string_view line);

}  // namespace neuropulse
