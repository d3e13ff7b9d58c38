#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "incidents/incident_state.h"
#include "net/hash.h"

namespace neuropulse {

// The incidents of one sensor, in traffic or in a table, from their first alert until they close.
// It gives them their ids, reports them while they last, and bounds their number.
class IncidentTracker {
 public:
  static constexpr size_t kAlertsToOpen = 5;
  static constexpr Microseconds kPauseToForget = std::chrono::hours(1);  // For a candidate.
  static constexpr Microseconds kPauseToClose = std::chrono::hours(24);
  static constexpr size_t kMostCandidates = 16'384;
  static constexpr size_t kMostOpen = 10'000;

  using Report = std::function<void(const IncidentState& incident, IncidentStatus status)>;
  using States = std::map<uint64_t, IncidentState>;  // In the order of their first alerts.

  // What a tracker needs, to go on with an incident that another one reported.
  struct Handover {
    uint32_t subject;  // Its low half.
    uint64_t id;
    std::chrono::seconds last;
  };

  // The sensor's name goes into the ids. `home` must outlive the tracker.
  IncidentTracker(std::string_view sensor, const HomeNetworks& home, Report report);
  IncidentTracker(const IncidentTracker&) = delete;
  IncidentTracker& operator=(const IncidentTracker&) = delete;

  // Those of a suspect, or of a target's /24 or /64. Valid until one is added or closed.
  std::span<IncidentState* const> At(Side side, const Address& host) const;
  // For a new candidate, or a state from the store. It may evict others.
  IncidentState& Add(IncidentState state);
  // Whether activity at `time` can still join it.
  static bool IsCurrent(const IncidentState& state, Microseconds time);

  // Makes a hidden incident of a candidate. Its id depends only on its subject and on `salt`. A
  // `topic` tells apart those that one host may open in the same hour.
  void Name(IncidentState& state, uint64_t salt, uint64_t topic = 0);
  void Open(IncidentState& state);
  void Close(const IncidentState& state);
  // Closes what nothing after `watermark` can join.
  void Expire(Microseconds watermark);

  // Makes the reports that are due. An incident that has grown is reported again after `repeat`.
  void Tick(Clock::time_point now, Clock::duration repeat);
  // Makes all that are waiting.
  void Flush();

  // The open incidents that have been reported.
  std::vector<Handover> Handovers() const;
  // An incident with such a subject and time gets that id, and counts as reported.
  void Expect(std::vector<Handover> handovers);
  // During a replay come records that another tracker has had, and nothing is reported.
  void SetReplaying(bool is_replaying);

  const States& states() const { return states_; }
  size_t size() const { return states_.size() - candidates_; }
  size_t CountReported() const;
  size_t closed_early() const { return closed_early_; }

 private:
  uint64_t KeyOf(Side side, const Address& host) const;
  void Settle(IncidentState& state);
  void Remove(States::iterator at);
  void Evict(bool candidates, size_t count);

  uint64_t sensor_;
  const HomeNetworks& home_;
  Report report_;
  SeededHash hash_;
  States states_;
  std::unordered_map<uint64_t, std::vector<IncidentState*>> index_;
  uint64_t added_ = 0;
  size_t candidates_ = 0;
  size_t closed_early_ = 0;
  std::vector<Handover> handovers_;
  bool is_replaying_ = false;
};

// 51 bits, which JSON's numbers hold exactly.
uint64_t IncidentId(uint64_t subject, uint64_t salt);

}  // namespace neuropulse
