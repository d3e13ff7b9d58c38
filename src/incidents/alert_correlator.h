#pragma once

#include <span>
#include <string>
#include <vector>

#include "incidents/finding.h"
#include "incidents/incident_tracker.h"

namespace neuropulse {

// Turns findings in traffic into incidents, by one rule for every class. Each decision depends only
// on the findings so far, so that `detect` and `watch` come to the same incidents.
class AlertCorrelator {
 public:
  // `classes` are as AlertNames gives them. Throws Error for a rule about another class.
  // `knows_sprays` is what KnowsSprays says of the model.
  AlertCorrelator(std::vector<std::string> classes, AllowList allow, bool knows_sprays = true,
                  const std::vector<std::string>& relation_classes = {});

  // For every finding, also without an alert. Returns whether the allow-list silenced it.
  bool Add(const Finding& finding, IncidentTracker& tracker) const;
  // The same for a relation that alerts, after the finding of the update that led to it. It has
  // many calls behind it, so it opens an incident at once.
  bool Add(const RelationFinding& relation, const Finding& finding, IncidentTracker& tracker) const;

 private:
  const std::string& ClassOf(const Finding& finding) const;
  void AddToOthers(const Finding& finding, const IncidentState* own,
                   const IncidentTracker& tracker) const;

  std::vector<std::string> classes_;
  AllowList allow_;
  bool knows_sprays_;
};

}  // namespace neuropulse
