#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "io/line_reader.h"
#include "sources/logs/log_parser.h"

namespace neuropulse {

// Parses the lines of one file. It counts bad lines and goes on.
class LogReader {
 public:
  // `lines` gives the lines' places, and must outlive the reader.
  LogReader(const LineReader& lines, const Input& input) : lines_(lines), parser_(input) {}

  std::optional<Flow> Read(std::string_view line);
  // Those of the flow which Read just gave.
  const LogRow& row() const { return parser_.row(); }
  Origin origin() const { return parser_.origin(); }

  // Returns a warning, or nothing. Throws Error if the file turned out to be no log of flows.
  std::string Finish() const;

 private:
  const LineReader& lines_;
  LogParser parser_;
  size_t bad_lines_ = 0;
  std::string first_bad_;
};

}  // namespace neuropulse
