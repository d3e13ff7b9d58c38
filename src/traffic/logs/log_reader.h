#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "io/line_reader.h"
#include "traffic/logs/line_parser.h"

namespace neuropulse {

// Turns the lines of one log, of any known kind, into flows. It counts bad lines and goes on.
class LogReader {
 public:
  // `lines` gives the lines' places, and must outlive the reader.
  LogReader(const LineReader& lines, const Input& input);

  std::optional<Flow> Read(std::string_view line);
  // That of the flow which Read just gave.
  const LogRow& row() const { return *row_; }

  // Returns a warning, or nothing. Throws Error if the file turned out to be no log of flows.
  std::string Finish() const;

 private:
  const LineReader& lines_;
  std::unique_ptr<LineParser> json_;
  std::unique_ptr<LineParser> columns_;
  LineParser* parser_ = nullptr;
  bool has_flows_ = false;
  LogRow* row_ = nullptr;
  size_t bad_lines_ = 0;
  std::string first_bad_;
};

}  // namespace neuropulse
