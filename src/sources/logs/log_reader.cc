#include "sources/logs/log_reader.h"

#include "base/fail.h"

namespace neuropulse {

std::string LogReader::Located(std::string_view cause) const {
  return fmt::format("{}:{}: {}", lines_.name(), lines_.number(), cause);
}

std::optional<Flow> LogReader::Read(std::string_view line) {
  try {
    std::optional<Flow> flow = parser_.Parse(line, lines_.is_cut());
    lines_.PutBack(parser_.rest());
    records_ += flow ? 1 : 0;
    return flow;
  } catch (const Error& error) {
    lines_.PutBack(parser_.rest());
    if (bad_lines_++ == 0) first_bad_ = Located(error.what());
    return std::nullopt;
  }
}

std::string LogReader::Finish() const {
  const size_t bad = bad_lines_ + (parser_.is_in_record() ? 1 : 0);
  const std::string cause =
      bad_lines_ > 0 ? first_bad_ : Located("the file ends within a JSON object");
  if (records_ == 0 && bad > 0) Fail("{}; no line of the file gives a flow", cause);
  if (bad > records_)
    Fail("{}; most of the file cannot be used: {} of {} records", cause, bad, bad + records_);
  if (!parser_.has_lines()) return lines_.name() + ": the file is empty";
  if (!parser_.Complaint().empty()) Fail("{}: {}", lines_.name(), parser_.Complaint());
  return bad > 0 ? fmt::format("{}; such lines were skipped: {}", cause, bad) : "";
}

}  // namespace neuropulse
