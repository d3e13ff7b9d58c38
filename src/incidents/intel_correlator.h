#pragma once

#include <span>
#include <utility>

#include "incidents/classes.h"
#include "incidents/finding.h"
#include "incidents/incident_tracker.h"
#include "intel/sightings.h"

namespace neuropulse {

// Turns sightings of listed indicators into incidents, which open at once.
class IntelCorrelator {
 public:
  // `home` must outlive it.
  IntelCorrelator(AllowList allow, const HomeNetworks& home)
      : allow_(std::move(allow)), home_(home) {}

  // For the sightings in the finding's update. Returns whether the allow-list silenced them.
  bool Add(std::span<const Sighting> sightings, const Finding& finding,
           IncidentTracker& tracker) const;
  // For those in a relation from before the lists were loaded.
  void Add(std::span<const Sighting> sightings, Relation relation, IncidentTracker& tracker) const;

  // Whether a rule silences the relation's sightings. They are reported once that rule is gone.
  bool Allows(const RelationEntry& relation) const {
    return allow_.Allows(relation.source, kIntelClass, relation.address);
  }

 private:
  struct Contact;

  IncidentState& StateOf(const Contact& contact, IncidentTracker& tracker) const;

  AllowList allow_;
  const HomeNetworks& home_;
};

// The incident of a state that has sightings, with its reasons.
Incident DescribeSightings(const IncidentState& state, const HomeNetworks& home);

}  // namespace neuropulse
