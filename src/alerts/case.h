#pragma once

#include <span>
#include <vector>

#include "alerts/census.h"
#include "neuropulse/incidents.h"
#include "traffic/look.h"

namespace neuropulse {

// The alerts of one class that were gathered for one host. With enough of them it is an incident.
class Case {
 public:
  void Add(const Look& look, std::span<const float> record, const Verdict& verdict);

  size_t alerts() const { return alerts_; }
  uint16_t class_id() const { return class_id_; }
  // How long before or after all of its alerts `time` lies.
  Microseconds DistanceTo(Microseconds time) const;
  bool MayTarget(const Address& host) const;
  // The record of a late alert with a high score, which shows the attack at its clearest.
  std::span<const float> record() const { return record_; }

  // Without what needs the model: the class's name, the reasons and the spikes.
  Incident Summary() const;

 private:
  bool IsNewFlow(const Look& look);
  void Sample(const Look& look, bool is_best);

  Incident totals_;
  uint16_t class_id_ = 0;
  size_t alerts_ = 0;
  double probabilities_ = 0;
  double packets_ = 0;
  double ip_bytes_ = 0;
  float recent_score_ = 0;
  Census<Address> suspects_;
  Census<Address> targets_;
  Census<uint32_t> services_;
  Sketch long_flows_;
  std::vector<float> record_;
};

}  // namespace neuropulse
