// All that the service counts and says. Only its main thread uses this.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "alerts/pacing.h"

namespace neuropulse {

enum class Loss : uint8_t {
  kCaptureBuffer,
  kBadPacket,
  kFlowEndedEarly,
  kBadLine,
  kFileGone,
  kSocketBuffer,
  kQueue,
  kStranger,
  kBadDatagram,
  kNoTemplate,
  kTemplateEvicted,
  kNotAFlow,
  kExpired,
  kSensorForgotten,
  kHostShed,
  kIncidentClosedEarly,
  kCount,
};
inline constexpr size_t kLosses = static_cast<size_t>(Loss::kCount);

struct LossKind {
  std::string_view stage;
  std::string_view cause;
  std::string_view text;
};

// In the order of Loss.
const std::array<LossKind, kLosses>& LossKinds();

struct Status {
  uint64_t inputs = 0;  // Packets, lines, datagrams or messages.
  uint64_t records = 0;
  uint64_t alerts = 0;
  std::map<std::string, uint64_t> incidents;  // By class.
  uint64_t delivered = 0;
  uint64_t undelivered = 0;
  uint64_t reloads = 0;
  uint64_t refused_reloads = 0;
  std::array<uint64_t, kLosses> losses{};

  uint64_t open_incidents = 0;
  uint64_t sensors = 0;
  std::map<std::string, double> fill;  // Of each table, from 0 to 1.
  double lag_seconds = 0;
  uint64_t backlog = 0;
  double joules = 0;
  double threshold = 0;
  std::optional<double> drift;
  std::map<std::string, std::string> troubles;  // By what has them.
};

class Ledger {
 public:
  using Printer = std::function<void(const std::string&)>;

  explicit Ledger(Printer printer) : printer_(std::move(printer)) {}

  Status& status() { return status_; }

  void Say(const std::string& text) const { printer_(text); }
  // At most once a minute for each topic.
  void SaySeldom(const std::string& topic, const std::string& text);

  void Drop(Loss loss, uint64_t count, std::string_view example = "");
  // For what is counted elsewhere.
  void DropUpTo(Loss loss, uint64_t total);
  // Says what has been dropped since the last such message, if that was a while ago or `is_last`.
  void SayLosses(Clock::time_point now, bool is_last = false);

  // The service is unhealthy while anything has trouble. Both changes are said.
  void SetTrouble(const std::string& what, const std::string& text);
  void ClearTrouble(const std::string& what);

 private:
  struct Unsaid {
    uint64_t count = 0;
    std::string example;
    std::optional<Clock::time_point> said_at;
  };

  Printer printer_;
  Status status_;
  std::array<Unsaid, kLosses> unsaid_;
  std::map<std::string, Clock::time_point> topics_;
};

}  // namespace neuropulse
