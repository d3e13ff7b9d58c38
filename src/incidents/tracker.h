#pragma once

#include <deque>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "incidents/alert_correlator.h"
#include "incidents/pacing.h"

namespace neuropulse {

// Reports the incidents of an endless stream while they last, and forgets them when they are over.
class Tracker {
 public:
  static constexpr size_t kMostOpen = 4096;

  using Report = std::function<void(const IncidentState& incident, bool is_update)>;

  // What another tracker needs, to go on with an incident under the same id.
  struct Handover {
    uint32_t subject;  // Its low half.
    int64_t opened;
    std::chrono::seconds last;
  };

  Tracker(std::span<const std::string> classes, std::string_view sensor, Clock::duration repeat,
          Report report);

  void SetClasses(std::span<const std::string> classes) { gatherer_.SetClasses(classes); }

  // For every record, since those without an alert tell the time.
  void Add(const FlowUpdate& update, std::span<const float> record, const Verdict& verdict);
  // Makes the reports that are due.
  void Tick(Clock::time_point now);
  // Makes all that are waiting.
  void Flush();

  // The open incidents that have been reported.
  std::vector<Handover> Handovers() const;
  // Between these two come records that another tracker has had, and nothing is reported.
  void StartReplay(std::vector<Handover> handovers);
  void EndReplay();

  size_t size() const { return pacings_.size(); }
  // Those that an alert could join, at the time of the last record.
  size_t Open() const;
  size_t closed_early() const { return closed_early_; }

  template <typename Archive>
  void Serialize(Archive& archive) {
    archive(gatherer_, pacings_, held_, records_, hours_, latest_);
  }

 private:
  using Serial = AlertCorrelator::Serial;

  struct Held {
    Serial serial;
    Microseconds until;  // By the records' own clock.

    template <typename Archive>
    void Serialize(Archive& archive) {
      archive(serial, until);
    }
  };

  void Notice(Serial serial, Microseconds time);
  void Adopt(Serial serial);
  void Settle(Serial serial);
  void Close(const std::vector<Serial>& serials);
  void Sweep();
  bool IsCurrent(Microseconds time) const;

  AlertCorrelator gatherer_;
  Clock::duration repeat_;
  Report report_;
  std::map<Serial, Pacing> pacings_;
  std::deque<Held> held_;
  std::vector<Handover> handovers_;
  bool is_replaying_ = false;
  size_t records_ = 0;
  std::map<int64_t, size_t> hours_;  // Those of recent records, each with when it was last seen.
  Microseconds latest_{};
  size_t closed_early_ = 0;
};

}  // namespace neuropulse
