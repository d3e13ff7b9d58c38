#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "features/bounded_table.h"
#include "incidents/incident_state.h"
#include "net/hash.h"

namespace neuropulse {

// Turns alerts into incidents, by one rule for every class, in bounded memory.
class AlertCorrelator {
 public:
  static constexpr size_t kAlertsToOpen = 5;
  static constexpr Microseconds kSilenceToClose = std::chrono::hours(1);
  static constexpr size_t kMostIncidents = 10'000;

  using Serial = uint64_t;  // Counts the incidents as they open.

  // `classes` are as AlertNames gives them. The sensor's name goes into the ids.
  explicit AlertCorrelator(std::span<const std::string> classes, std::string_view sensor = "");

  // For the alerts of another model. Incidents go on under the names of their classes.
  void SetClasses(std::span<const std::string> classes);

  // For an alert. Returns the incident that it opened or joined.
  std::optional<Serial> Add(const FlowUpdate& update, std::span<const float> record,
                            const Verdict& verdict);

  std::map<Serial, IncidentState>& incidents() { return incidents_; }
  const std::map<Serial, IncidentState>& incidents() const { return incidents_; }
  // Whether it is part of a larger incident.
  bool IsDuplicate(const IncidentState& incident) const;

  // The incidents that are no echoes, by their first time. Call it once.
  std::vector<IncidentState> Finish();

  // Alerts that found no room.
  size_t shed() const { return shed_; }

  template <typename Archive>
  void Serialize(Archive& archive) {
    archive(hash_, entries_, incidents_, opened_);
  }

 private:
  enum class Side : uint8_t { kSuspect, kTarget, kEither };

  struct Class {
    std::string name;
    Side side;  // By which it is gathered.
    uint64_t hash;
  };

  struct Entry {
    IncidentState waiting;
    Serial incident = 0;

    template <typename Archive>
    void Serialize(Archive& archive) {
      archive(waiting, incident);
    }
  };

  const Class& ClassOf(const Verdict& verdict, std::span<const float> record) const;
  IncidentState& CaseOf(Entry& entry);

  uint64_t sensor_;
  std::vector<Class> classes_;
  SeededHash hash_;
  BoundedTable<Entry> entries_;
  std::map<Serial, IncidentState> incidents_;
  Serial opened_ = 0;
  size_t shed_ = 0;
};

}  // namespace neuropulse
