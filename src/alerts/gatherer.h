#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "alerts/case.h"
#include "context/bounded_table.h"
#include "traffic/hash.h"

namespace neuropulse {

// Turns alerts into incidents, by one rule for every class, in bounded memory.
class Gatherer {
 public:
  static constexpr size_t kAlertsToOpen = 5;
  static constexpr Microseconds kSilenceToClose = std::chrono::hours(1);
  static constexpr size_t kMostIncidents = 10'000;

  explicit Gatherer(std::span<const std::string> classes);

  // For an alert.
  void Add(const Look& look, std::span<const float> record, const Verdict& verdict);

  // The cases that are incidents, by their first time. Call it once.
  std::vector<Case> Finish();

  // Alerts that found no room.
  size_t shed() const { return shed_; }

 private:
  static constexpr size_t kNotOpen = SIZE_MAX;

  struct Entry {
    Case waiting;
    size_t incident = kNotOpen;
  };

  enum class Side : uint8_t { kSuspect, kTarget, kEither };

  std::vector<Side> sides_;  // By which each class is gathered.
  SeededHash hash_;
  BoundedTable<Entry> entries_;
  std::vector<Case> incidents_;
  size_t shed_ = 0;
};

}  // namespace neuropulse
