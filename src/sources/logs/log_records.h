#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "tables/json_splitter.h"

namespace neuropulse {

// Finds the records in the lines of a log. A record is a line, or else a JSON object that stands in
// an array or runs over several lines, or one of Azure's flow tuples.
class LogRecords {
 public:
  // The line's first record, which is valid until the next call. If the line `is_cut`, its next
  // piece follows. Throws Error, with the cause alone, and can then go on.
  std::optional<std::string_view> Take(std::string_view line, bool is_cut);
  // What is left of that line. Unless it is empty, it must be taken next.
  std::string_view rest() const { return rest_; }

  // Says that the log has a record in each line, so that a damaged one can begin no array.
  void KeepToLines() { is_settled_ = true; }

  bool is_json_stream() const { return is_json_stream_; }
  bool is_in_object() const { return splitter_.is_in_object(); }

 private:
  static constexpr std::string_view kTuplesKey = "\"flowTuples\"";

  bool BeginsStream(std::string_view line, bool is_cut) const;

  JsonSplitter splitter_{kTuplesKey};
  std::string record_;
  std::string_view rest_;
  bool was_cut_ = false;
  bool is_skipping_line_ = false;
  bool is_settled_ = false;
  bool is_json_stream_ = false;
};

}  // namespace neuropulse
