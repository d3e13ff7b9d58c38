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
  AlertCorrelator(std::vector<std::string> classes, AllowList allow);

  // For every finding, also without an alert. Returns whether the allow-list silenced it.
  bool Add(const Finding& finding, IncidentTracker& tracker) const;

 private:
  const std::string& ClassOf(const Finding& finding) const;
  void AddToOthers(const Finding& finding, const IncidentState* own,
                   const IncidentTracker& tracker) const;

  std::vector<std::string> classes_;
  AllowList allow_;
};

}  // namespace neuropulse
