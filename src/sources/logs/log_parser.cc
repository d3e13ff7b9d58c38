#include "sources/logs/log_parser.h"

#include "io/text.h"

namespace neuropulse {

std::optional<Flow> LogParser::Parse(std::string_view line) {
  if (Trim(line).empty()) return std::nullopt;
  // A log may start in the middle of a line, so columns are certain only once they give a flow.
  if (!has_flows_ && parser_ != json_.get())
    parser_ = (Trim(line).starts_with('{') ? json_ : columns_).get();
  row_ = parser_->Parse(line);
  if (row_ == nullptr) return std::nullopt;
  std::optional<Flow> flow = row_->format().read(*row_);
  origin_ = row_->format().is_one_way ? Origin::kOneWay : Origin::kLog;
  if (flow && !flow->events.empty()) origin_ = Origin::kEvent;
  has_flows_ |= flow.has_value();
  return flow;
}

}  // namespace neuropulse
