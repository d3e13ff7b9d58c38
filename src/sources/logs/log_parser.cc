#include "sources/logs/log_parser.h"

#include "io/text.h"

namespace neuropulse {

LineParser& LogParser::ParserFor(std::string_view record) {
  if (records_.is_json_stream()) return record.starts_with('"') ? *tuples_ : *json_;
  // A log may start in the middle of a line, so columns are certain only once they give a record.
  if (has_records_ || parser_ == json_.get()) return *parser_;
  const bool is_json = header().empty() ? !JsonOf(record).empty() : Trim(record).starts_with('{');
  return is_json ? *json_ : *columns_;
}

LogRow* LogParser::FindRow(std::string_view line, bool is_cut) {
  const std::optional<std::string_view> record = records_.Take(line, is_cut);
  knew_line_ = !record || Trim(*record).empty();
  if (!record || knew_line_) return nullptr;
  parser_ = &ParserFor(*record);
  LogRow* row = parser_->Parse(*record);
  knew_line_ = row != nullptr;
  if (knew_line_) records_.KeepToLines();
  return row;
}

std::optional<Flow> LogParser::Parse(std::string_view line, bool is_cut) {
  row_ = FindRow(line, is_cut);
  std::optional<Flow> flow = row_ != nullptr ? row_->format().read(*row_) : std::nullopt;
  if (!flow) return flow;
  origin_ = row_->is_one_way() ? Origin::kOneWay : Origin::kLog;
  if (!flow->events.empty()) origin_ = Origin::kEvent;
  has_records_ = true;
  return flow;
}

std::string LogParser::Complaint() const {
  return has_records_ || parser_ == nullptr ? "" : parser_->Complaint();
}

}  // namespace neuropulse
