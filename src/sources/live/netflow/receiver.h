#pragma once

#include <cstdint>
#include <deque>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "io/posix.h"
#include "net/endpoint.h"
#include "sources/live/netflow/collector.h"

namespace neuropulse::netflow {

struct Datagram {
  Exporter from;
  Clock::time_point arrived;
  std::vector<uint8_t> bytes;
};

// Exporters send in bursts that a socket's own buffer cannot hold. So a thread empties it into a
// queue, whose size bounds the delay.
class Receiver {
 public:
  // Binds the socket. Throws Error, starting with `where`.
  Receiver(Endpoint endpoint, std::vector<Subnet> allowed, const std::string& where);

  void Start();
  const Endpoint& endpoint() const { return endpoint_; }

  std::optional<Datagram> Next();
  // Enters its drops, fill and lag.
  void Publish(Metrics& metrics, Clock::time_point now);

 private:
  void Receive(const std::stop_token& stop);
  void Admit(const Exporter& from, std::span<const uint8_t> bytes);

  Endpoint endpoint_;
  std::vector<Subnet> allowed_;
  Descriptor socket_;
  uint32_t counted_by_kernel_ = 0;

  std::mutex mutex_;  // For the members from here to the thread.
  std::deque<Datagram> queue_;
  size_t queued_bytes_ = 0;
  uint64_t dropped_ = 0;
  uint64_t strangers_ = 0;
  Address first_stranger_;

  std::jthread thread_;
};

}  // namespace neuropulse::netflow
