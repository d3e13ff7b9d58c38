#include "neuropulse/detect.h"

namespace neuropulse {

Operations& Operations::operator+=(const Operations& other) {
  spikes += other.spikes;
  neuron_updates += other.neuron_updates;
  effective_acs += other.effective_acs;
  effective_macs += other.effective_macs;
  dense += other.dense;
  return *this;
}

Operations Operations::operator/(double divisor) const {
  return {spikes / divisor, neuron_updates / divisor, effective_acs / divisor,
          effective_macs / divisor, dense / divisor};
}

Operations Workload::PerRecord() const {
  Operations total;
  for (const Module& module : modules) total += module.operations;
  return total / static_cast<double>(records);
}

Workload& Workload::operator+=(const Workload& other) {
  if (modules.empty()) return *this = other;
  records += other.records;
  for (size_t i = 0; i < other.modules.size(); ++i)
    modules[i].operations += other.modules[i].operations;
  for (size_t i = 0; i < other.exits.size(); ++i) exits[i].records += other.exits[i].records;
  return *this;
}

}  // namespace neuropulse
