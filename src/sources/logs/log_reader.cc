#include "sources/logs/log_reader.h"

#include "base/fail.h"

namespace neuropulse {
namespace {

// Even a damaged line of EVE mostly shows its type.
bool MayBeFlow(std::string_view record) {
  constexpr std::string_view kKey = "event_type";
  const size_t key = record.find(kKey);
  const size_t type = record.find_first_not_of("\\\": ", key + kKey.size());
  if (key == std::string_view::npos || type == std::string_view::npos) return true;
  return record.substr(type).starts_with("flow") || record.substr(type).starts_with("netflow");
}

}  // namespace

std::string LogReader::Located(std::string_view cause) const {
  return fmt::format("{}:{}: {}", lines_.name(), lines_.number(), cause);
}

std::optional<Flow> LogReader::Read(std::string_view line) {
  try {
    std::optional<Flow> flow = parser_.Parse(line, lines_.is_cut());
    lines_.PutBack(parser_.rest());
    records_ += flow ? 1 : 0;
    flows_ += flow && origin() != Origin::kEvent ? 1 : 0;
    return flow;
  } catch (const Error& error) {
    bad_flows_ += MayBeFlow(line.substr(0, line.size() - parser_.rest().size())) ? 1 : 0;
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
  if (flows_ > 0 && bad_flows_ > flows_)
    Fail("{}; most of its flows cannot be used: {} of {}", cause, bad_flows_, bad_flows_ + flows_);
  if (!parser_.has_lines()) return lines_.name() + ": the file is empty";
  if (!parser_.Complaint().empty()) Fail("{}: {}", lines_.name(), parser_.Complaint());
  return bad > 0 ? fmt::format("{}; such lines were skipped: {}", cause, bad) : "";
}

}  // namespace neuropulse
