#pragma once

#include <span>
#include <string>
#include <vector>

#include "incidents/distinct_counter.h"
#include "incidents/identity.h"
#include "net/flow_update.h"
#include "neuropulse/incidents.h"

namespace neuropulse {

// The alerts of one class that were gathered for one host. With enough of them it is an incident.
class IncidentState {
 public:
  void Add(const FlowUpdate& update, std::span<const float> record, const Verdict& verdict);

  // Makes it an incident.
  void Name(const std::string& class_name, const Identity& identity) {
    totals_.class_name = class_name;
    identity_ = identity;
  }

  size_t alerts() const { return alerts_; }
  const std::string& class_name() const { return totals_.class_name; }
  const Identity& identity() const { return identity_; }
  const Address& suspect() const { return totals_.samples[0].originator.address; }
  Microseconds last() const { return totals_.last; }
  // How long before or after all of its alerts `time` lies.
  Microseconds DistanceTo(Microseconds time) const;
  bool MayTarget(const Address& host) const;
  // The record of a late alert with a high score, which shows the attack at its clearest.
  std::span<const float> record() const { return record_; }

  // Without what needs the model: the reasons and the spikes.
  Incident Summary() const;

  template <typename Archive>
  void Serialize(Archive& archive) {
    archive(totals_.class_name, totals_.first, totals_.last, totals_.flows, totals_.failed_flows,
            totals_.score, totals_.samples, identity_, alerts_, probabilities_, packets_, ip_bytes_,
            recent_score_, suspects_, targets_, services_, long_flows_, record_);
  }

 private:
  bool IsNewFlow(const FlowUpdate& update);
  void Sample(const FlowUpdate& update, bool is_best);

  Incident totals_;
  Identity identity_;
  size_t alerts_ = 0;
  double probabilities_ = 0;
  double packets_ = 0;
  double ip_bytes_ = 0;
  float recent_score_ = 0;
  DistinctCounter<Address> suspects_;
  DistinctCounter<Address> targets_;
  DistinctCounter<uint32_t> services_;
  Sketch long_flows_;
  std::vector<float> record_;
};

}  // namespace neuropulse
