// Incidents in a growing table, whose rows have no hosts.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "features/bounded_table.h"
#include "incidents/pacing.h"
#include "neuropulse/detect.h"
#include "neuropulse/flows.h"

namespace neuropulse {

struct Episode {
  uint64_t id = 0;
  std::string class_name;
  Microseconds first{};
  Microseconds last{};
  size_t rows = 0;  // That alerted.
  double confidence = 0;
  float score = 0;
  std::vector<std::string> subjects;  // The first few.
  std::string where;                  // Of the row that is explained.
  std::vector<std::string> reasons;

  template <typename Archive>
  void Serialize(Archive& archive) {
    archive(id, class_name, first, last, rows, confidence, score, subjects, where, reasons);
  }
};

// A table's false-alarm budget lets single rows alert by chance. So an episode takes a run of
// alerts of one class about one subject, such as a phone. All subjects share the class's episode.
class Episodes {
 public:
  static constexpr size_t kAlertsInRun = 5;
  static constexpr size_t kRowsToClose = 1000;

  using Report = std::function<void(const Episode& episode, bool is_update)>;

  struct Row {
    Microseconds time;
    std::string_view subject;
    std::string_view class_name;
    Verdict verdict;
    std::function<void(Episode&)> explain;  // Sets `where` and `reasons`.
  };

  Episodes(std::string_view sensor, Clock::duration repeat, Report report);

  // The share of benign rows that alert.
  void SetBudget(double false_alarms);

  void Add(const Row& row);
  // As those of Tracker.
  void Tick(Clock::time_point now);
  void Flush();

  size_t open() const { return open_.size(); }

  template <typename Archive>
  void Serialize(Archive& archive) {
    archive(subjects_, open_, rows_, history_);
  }

 private:
  struct Subject {
    struct Alert {
      uint64_t class_hash;
      size_t row;  // Among the subject's own.
      Microseconds time;

      template <typename Archive>
      void Serialize(Archive& archive) {
        archive(class_hash, row, time);
      }
    };

    size_t rows = 0;
    size_t seen_at = 0;  // Among all rows.
    std::vector<Alert> recent;

    template <typename Archive>
    void Serialize(Archive& archive) {
      archive(rows, seen_at, recent);
    }
  };

  struct Open {
    Episode episode;
    Pacing pacing;
    size_t closes_at = 0;  // Among all rows.
    float explained_score = 0;

    template <typename Archive>
    void Serialize(Archive& archive) {
      archive(episode, pacing, closes_at, explained_score);
    }
  };

  void Join(const Row& row, Microseconds run_began, size_t rows_in_turn);
  void Settle(Open& open);

  Clock::duration repeat_;
  Report report_;
  size_t window_ = kAlertsInRun;
  BoundedTable<Subject> subjects_;
  std::map<std::string, Open> open_;  // By class.
  size_t rows_ = 0;
  Random history_;  // Of the sensor and all alerts so far, for ids.
};

}  // namespace neuropulse
