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
  // `lines` must outlive the reader.
  LogReader(LineReader& lines, const Input& input) : lines_(lines), parser_(input) {}

  // For the line that `lines` just gave. What follows its first record is put back.
  std::optional<Flow> Read(std::string_view line);
  // Those of the flow which Read just gave.
  const LogRow& row() const { return parser_.row(); }
  Origin origin() const { return parser_.origin(); }

  // Returns a warning, or nothing. Throws Error if the file turned out to be no known log, or if
  // more of its lines, or of its flows, were bad than could be used.
  std::string Finish() const;

 private:
  std::string Located(std::string_view cause) const;

  LineReader& lines_;
  LogParser parser_;
  size_t records_ = 0;
  size_t flows_ = 0;  // The records that are no events.
  size_t bad_lines_ = 0;
  size_t bad_flows_ = 0;
  std::string first_bad_;
};

}  // namespace neuropulse
