#include "traffic/logs/log_reader.h"

#include "base/fail.h"
#include "io/text.h"

namespace neuropulse {

LogReader::LogReader(const LineReader& lines, const Input& input)
    : lines_(lines), json_(MakeJsonParser(input)), columns_(MakeColumnParser(input)) {}

std::optional<Flow> LogReader::Read(std::string_view line) {
  if (Trim(line).empty() && !lines_.was_too_long()) return std::nullopt;
  // A log may start in the middle of a line, so columns are certain only once they give a flow.
  if (!has_flows_ && parser_ != json_.get())
    parser_ = (Trim(line).starts_with('{') ? json_ : columns_).get();
  try {
    if (lines_.was_too_long()) Fail("a line is limited to 1 MiB");
    row_ = parser_->Parse(line);
    if (row_ == nullptr) return std::nullopt;
    std::optional<Flow> flow = row_->format().read(*row_);
    has_flows_ |= flow.has_value();
    return flow;
  } catch (const Error& error) {
    if (bad_lines_++ == 0)
      first_bad_ = fmt::format("{}:{}: {}", lines_.name(), lines_.number(), error.what());
    return std::nullopt;
  }
}

std::string LogReader::Finish() const {
  if (parser_ == nullptr) return lines_.name() + ": the file is empty";
  if (!has_flows_ && bad_lines_ > 0) Fail("{}; no line of the file gives a flow", first_bad_);
  if (!has_flows_ && !parser_->Complaint().empty())
    Fail("{}: {}", lines_.name(), parser_->Complaint());
  return bad_lines_ > 0 ? fmt::format("{}; such lines were skipped: {}", first_bad_, bad_lines_)
                        : "";
}

}  // namespace neuropulse
