#include "sources/live/netflow/receiver.h"

#include <linux/sock_diag.h>
#include <poll.h>

#include <algorithm>
#include <array>
#include <utility>

namespace neuropulse::netflow {
namespace {

constexpr size_t kQueueBytes = 16 << 20;
constexpr size_t kBytesForEachDatagram = 128;

}  // namespace

Receiver::Receiver(Endpoint endpoint, std::vector<Subnet> allowed, const std::string& where)
    : endpoint_(endpoint),
      allowed_(std::move(allowed)),
      socket_(socket(endpoint.storage.ss_family, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0)) {
  if (!socket_ || bind(socket_.get(), endpoint_.get(), endpoint_.size) != 0 ||
      getsockname(socket_.get(), endpoint_.get(), &endpoint_.size) != 0)
    FailWithErrno(where + ": cannot listen on " +
                  EndpointText(endpoint.address(), endpoint.port()));
  // Without privileges, the kernel grants at most net.core.rmem_max.
  const int bytes = 8 << 20;
  if (setsockopt(socket_.get(), SOL_SOCKET, SO_RCVBUFFORCE, &bytes, sizeof bytes) != 0)
    setsockopt(socket_.get(), SOL_SOCKET, SO_RCVBUF, &bytes, sizeof bytes);
}

void Receiver::Start() {
  thread_ = std::jthread([this](const std::stop_token& stop) { Receive(stop); });
}

void Receiver::Receive(const std::stop_token& stop) {
  std::vector<uint8_t> buffer(UINT16_MAX);
  while (!stop.stop_requested()) {
    Endpoint from;
    const ssize_t size =
        recvfrom(socket_.get(), buffer.data(), buffer.size(), 0, from.get(), &from.size);
    if (size >= 0) {
      Admit({from.address(), from.port()}, std::span(buffer).first(size));
    } else {
      IsReady(socket_.get(), POLLIN, std::chrono::milliseconds(250));
    }
  }
}

void Receiver::Admit(const Exporter& from, std::span<const uint8_t> bytes) {
  const bool is_allowed = std::ranges::any_of(
      allowed_, [&](const Subnet& subnet) { return subnet.Holds(from.address); });
  const std::scoped_lock lock(mutex_);
  if (!is_allowed) {
    if (strangers_++ == 0) first_stranger_ = from.address;
  } else if (queued_bytes_ >= kQueueBytes) {
    ++dropped_;
  } else {
    queue_.push_back({from, Clock::now(), {bytes.begin(), bytes.end()}});
    queued_bytes_ += bytes.size() + kBytesForEachDatagram;
  }
}

std::optional<Datagram> Receiver::Next() {
  const std::scoped_lock lock(mutex_);
  if (queue_.empty()) return std::nullopt;
  Datagram datagram = std::move(queue_.front());
  queue_.pop_front();
  queued_bytes_ -= datagram.bytes.size() + kBytesForEachDatagram;
  return datagram;
}

void Receiver::Publish(Metrics& metrics, Clock::time_point now) {
  std::array<uint32_t, SK_MEMINFO_VARS> memory{};
  socklen_t size = sizeof memory;
  if (getsockopt(socket_.get(), SOL_SOCKET, SO_MEMINFO, memory.data(), &size) == 0) {
    const uint32_t drops = memory[SK_MEMINFO_DROPS];
    metrics.Drop(Loss::kSocketBuffer, drops - std::exchange(counted_by_kernel_, drops));
  }
  const std::scoped_lock lock(mutex_);
  metrics.DropUpTo(Loss::kQueue, dropped_);
  metrics.Drop(Loss::kStranger, std::exchange(strangers_, 0), first_stranger_.ToString());
  Status& status = metrics.status();
  status.backlog += queue_.size();
  status.fill["datagrams"] = std::min(1.0, static_cast<double>(queued_bytes_) / kQueueBytes);
  if (queue_.empty()) return;
  status.lag_seconds = std::max(
      status.lag_seconds, std::chrono::duration<double>(now - queue_.front().arrived).count());
}

}  // namespace neuropulse::netflow
