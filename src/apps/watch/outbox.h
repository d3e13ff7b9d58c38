#pragma once

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "apps/watch/output_channel.h"
#include "store/store.h"

namespace neuropulse {

// Keeps each report in the store until every output has taken it. Each output has its own cursor,
// so one that fails neither holds up the others nor makes them repeat. While the store cannot be
// written, reports wait in memory, and are delivered from there.
class Outbox {
 public:
  // Opens the outputs. Throws Error.
  Outbox(const WatchSettings& settings, Metrics& metrics);

  // `store` must outlive the outbox's use. Threads may start here.
  void Start(Store& store);
  void Reopen();

  // Passes over what the outputs were told before a kill.
  void Report(Store::StoredIncident stored);
  // These two are for a released state: an incident that was reported, and a report that was not
  // delivered.
  void Remember(Store::StoredIncident stored);
  void Post(const Message& message);

  // Writes new reports and the outputs' cursors. Throws Error.
  void Save();
  // Saves and delivers. Throws SinkClosed.
  void Pump();
  // Pumps until it is empty, for at most that long. Returns whether it is.
  bool Drain(Clock::duration limit);

  bool is_empty() const { return LeastDelivered() == last_; }
  // Neither the store nor an output takes any more, so the sources must wait.
  bool is_full() const { return unsaved_.size() > kMostUnsaved; }
  // The first reports that some output lacks.
  std::vector<Store::Report> Undelivered() { return ReportsAfter(LeastDelivered()); }

 private:
  static constexpr size_t kMostUnsaved = 10'000;

  struct Output {
    OutputChannel channel;
    std::string key;                    // In the store.
    uint64_t delivered = 0;             // The number of the last report that it took.
    std::deque<uint64_t> numbers = {};  // Of those that wait in the channel.
  };
  struct Unsaved {
    Store::Report report;
    std::optional<Store::StoredIncident> incident;
  };

  uint64_t LeastDelivered() const;
  std::vector<Store::Report> ReportsAfter(uint64_t number);
  void Pump(Output& output);
  void TrySave();

  Metrics& metrics_;
  Store* store_ = nullptr;
  std::vector<Output> outputs_;
  std::deque<Unsaved> unsaved_;
  uint64_t last_ = 0;  // The number of the latest report.
  bool has_moved_ = true;
  Clock::time_point retry_at_;
};

}  // namespace neuropulse
