#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "incidents/incident_tracker.h"

namespace neuropulse {

// Turns the alerts of a growing table into incidents. A table's false-alarm budget lets single rows
// alert by chance, so it takes a run of alerts of one class about one subject, such as a phone. All
// subjects share the class's incident.
class RowCorrelator {
 public:
  static constexpr size_t kRowsToClose = 1000;

  struct Row {
    Microseconds time;
    std::string_view subject;
    std::string_view class_name;
    Verdict verdict;
    std::function<void(IncidentState&)> explain;  // Sets `sample_row` and `reasons`.
  };

  struct RecentAlert {
    uint64_t class_hash = 0;
    size_t row = 0;  // Among the subject's own.
    Microseconds time{};
  };
  struct Subject {
    size_t rows = 0;
    size_t seen_at = 0;  // Among all rows.
    std::vector<RecentAlert> recent;
  };
  // What must outlive a restart, beside the tracker's incidents.
  struct State {
    size_t rows = 0;
    uint64_t history = 0;                     // A hash of all alerts so far, for ids.
    std::map<uint64_t, Subject> subjects;     // By a hash of their names.
    std::map<std::string, size_t> closes_at;  // For each open class, among all rows.
  };

  // `tracker` must outlive the correlator.
  explicit RowCorrelator(IncidentTracker& tracker) : tracker_(tracker) {}

  // The share of benign rows that alert.
  void SetBudget(double false_alarms);
  void Add(const Row& row);

  State& state() { return state_; }

 private:
  Subject& SubjectNamed(std::string_view name);
  void CloseEnded(Microseconds time);
  void Join(const Row& row, Microseconds run_began);

  IncidentTracker& tracker_;
  size_t window_ = IncidentTracker::kAlertsToOpen;
  State state_;
};

}  // namespace neuropulse
