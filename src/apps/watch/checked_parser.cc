#include "apps/watch/checked_parser.h"

#include <ranges>
#include <utility>

#include "base/fail.h"
#include "io/line_reader.h"
#include "io/text.h"

namespace neuropulse {

CheckedParser::CheckedParser(std::string source, Options options, Metrics& metrics)
    : options_(std::move(options)),
      metrics_(metrics),
      parser_(options_.input),
      check_(std::move(source), 1, options_.tolerance) {}

void CheckedParser::Parse(std::string_view line, const UpdateSink& sink,
                          const std::function<std::string()>& where, bool is_new) {
  if (std::exchange(is_first_line_, false) && BeginsLog(line)) {
    parser_ = LogParser(options_.input);
    unfinished_.clear();
  }
  do {
    std::optional<Flow> flow;
    try {
      if (line.size() > kMaxLineBytes) Fail("a line is limited to 1 MiB");
      flow = parser_.Parse(line);
      if (!flow) CheckOther(line);
    } catch (const Error& error) {
      const std::string cause = fmt::format("{}: {}", where(), error.what());
      metrics_.Drop(Loss::kBadLine, is_new ? 1 : 0, cause);
      check_.AddUnusable(cause);
    }
    if (flow) {
      check_.AddUsable();
      others_in_a_row_ = 0;
      sink({.flow = std::move(*flow), .origin = parser_.origin()});
    }
    KeepUnfinished(line);
    line = parser_.rest();
  } while (!line.empty());
}

void CheckedParser::KeepUnfinished(std::string_view line) {
  if (!parser_.is_in_record()) return unfinished_.clear();
  if (unfinished_.size() > kMaxLineBytes) return;
  unfinished_ += line.substr(0, line.size() - parser_.rest().size());
  if (parser_.rest().empty()) unfinished_ += '\n';
}

void CheckedParser::Resume(const std::string& header, bool is_first_line,
                           std::string_view unfinished) {
  parser_.Parse(header);
  for (const auto line : std::views::split(unfinished, '\n'))
    Parse({line.begin(), line.end()}, [](FlowUpdate&&) {}, [] { return ""; }, /*is_new=*/false);
  is_first_line_ = is_first_line;
}

// A file that was truncated under its writer has no header, and goes on with the one before.
bool CheckedParser::BeginsLog(std::string_view line) const {
  if (line.starts_with('#') || line.starts_with('{')) return true;
  LogParser fresh(options_.input);
  try {
    fresh.Parse(line);
  } catch (const Error&) {
    return false;  // It is counted when it is parsed in earnest.
  }
  return !fresh.header().empty();
}

// For a line that is neither a row nor bad. Suricata logs many other events before a flow ends, and
// one stream may mix all of Zeek's logs.
void CheckedParser::CheckOther(std::string_view line) {
  const auto has = [&](std::string_view key) { return line.find(key) != std::string_view::npos; };
  if (has(R"("event_type")")) return check_.AddOther(parser_.Complaint());
  if (parser_.knew_line() || Trim(line).starts_with('#') || line == parser_.header()) return;
  const bool is_zeeks = has(R"("ts")") || has(R"("@timestamp")");
  if (is_zeeks && options_.is_of_events) return;
  if (is_zeeks && check_.has_usable() && ++others_in_a_row_ <= ContentCheck::kMostOthers) return;
  check_.AddUnusable(parser_.Complaint());
}

}  // namespace neuropulse
