#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "sources/logs/log_parser.h"
#include "telemetry/content_check.h"

namespace neuropulse {

// Parses the lines of a live log or topic, and makes the service unhealthy while most are of no
// use.
class CheckedParser {
 public:
  struct Options {
    Input input = {};
    size_t tolerance = 10;      // As `after_some` of ContentCheck.
    bool is_of_events = false;  // Then any row may lack a name, and give nothing.
  };

  CheckedParser(std::string source, Options options, Metrics& metrics);

  // A bad line gets its place from `where`, and counts as dropped if `is_new`.
  void Parse(std::string_view line, const UpdateSink& sink,
             const std::function<std::string()>& where, bool is_new = true);
  // The next line is the first of another file.
  void StartFile() { is_first_line_ = true; }
  void Publish() { check_.Publish(metrics_); }

  // These three are for a cursor.
  std::string header() const { return parser_.header(); }
  bool is_first_line() const { return is_first_line_; }
  const std::string& unfinished() const { return unfinished_; }
  void Resume(const std::string& header, bool is_first_line, std::string_view unfinished);

 private:
  bool BeginsLog(std::string_view line) const;
  void CheckOther(std::string_view line);
  void KeepUnfinished(std::string_view line);

  Options options_;
  Metrics& metrics_;
  LogParser parser_;
  ContentCheck check_;
  std::string unfinished_;  // The lines of a JSON object that has not ended.
  bool is_first_line_ = false;
  size_t others_in_a_row_ = 0;
};

}  // namespace neuropulse
