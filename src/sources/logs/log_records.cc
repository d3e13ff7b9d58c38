#include "sources/logs/log_records.h"

#include <utility>

#include "base/fail.h"
#include "io/text.h"

namespace neuropulse {

bool LogRecords::BeginsStream(std::string_view line, bool is_cut) const {
  if (line == "{" || line == "[]" || line.starts_with("{\"records\"")) return true;
  return BeginsJson(line) &&
         (line.starts_with('[') || is_cut || line.find(kTuplesKey) != std::string_view::npos);
}

std::optional<std::string_view> LogRecords::Take(std::string_view line, bool is_cut) {
  const bool is_new_line = !std::exchange(was_cut_, is_cut) && rest_.empty();
  if (is_new_line) {
    is_json_stream_ = is_json_stream_ || (!is_settled_ && BeginsStream(Trim(line), is_cut));
    is_skipping_line_ = is_cut && !is_json_stream_;
    if (is_skipping_line_) Fail("a line is limited to 1 MiB");
    if (!is_json_stream_) return line;
    if (line.starts_with("No match")) return std::nullopt;  // So nfdump fills an empty array.
  }
  if (is_skipping_line_) return std::nullopt;
  rest_ = line;
  if (is_new_line) splitter_.StartLine(line);
  is_skipping_line_ = true;  // After a failure, the pieces to come would each fail too.
  std::optional<std::string> record = splitter_.Take(rest_);
  is_skipping_line_ = false;
  if (!record) return std::nullopt;
  return record_ = std::move(*record);
}

}  // namespace neuropulse
