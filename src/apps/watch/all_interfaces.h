#pragma once

#include <cstdint>
#include <map>

#include "base/clock.h"
#include "telemetry/metrics.h"

namespace neuropulse {

// Does for `any` what libpcap does only for one interface: it makes each promiscuous, without which
// a mirror port shows nothing, and counts the packets that each has dropped.
class AllInterfaces {
 public:
  // The kernel ends the promiscuous mode when the capture's `socket` is closed. Both arguments must
  // outlive this.
  AllInterfaces(int socket, Metrics& metrics);

  // It also takes up new interfaces, which needs no privileges.
  void Tick(Clock::time_point now);

 private:
  void Scan();
  void MakePromiscuous(const char* name, int index);

  int socket_;
  Metrics& metrics_;
  std::map<int, uint32_t> drops_;  // By the index of each known interface.
  Clock::time_point scanned_at_ = Clock::now();
};

}  // namespace neuropulse
