#include "sources/logs/log_reader.h"

#include "base/fail.h"

namespace neuropulse {

std::optional<Flow> LogReader::Read(std::string_view line) {
  try {
    if (lines_.was_too_long()) Fail("a line is limited to 1 MiB");
    return parser_.Parse(line);
  } catch (const Error& error) {
    if (bad_lines_++ == 0)
      first_bad_ = fmt::format("{}:{}: {}", lines_.name(), lines_.number(), error.what());
    return std::nullopt;
  }
}

std::string LogReader::Finish() const {
  if (!parser_.has_flows() && bad_lines_ > 0)
    Fail("{}; no line of the file gives a flow", first_bad_);
  if (!parser_.has_lines()) return lines_.name() + ": the file is empty";
  if (!parser_.Complaint().empty()) Fail("{}: {}", lines_.name(), parser_.Complaint());
  return bad_lines_ > 0 ? fmt::format("{}; such lines were skipped: {}", first_bad_, bad_lines_)
                        : "";
}

}  // namespace neuropulse
