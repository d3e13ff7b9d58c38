// All that the service counts. Only its main thread uses this.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "telemetry/log.h"

namespace neuropulse {

enum class Loss : uint8_t {
  kCaptureBuffer,
  kInterfaceDrop,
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
  kNetflowGap,
  kExpired,
  kSensorForgotten,
  kHostEvicted,
  kIncidentClosedEarly,
  kReportDeleted,
  kFlowNotLogged,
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
  uint64_t duplicate_packets = 0;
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
  bool sees_one_direction = false;
  std::map<std::string, double> fill;  // Of each table, from 0 to 1.
  double lag_seconds = 0;
  uint64_t backlog = 0;
  double joules = 0;
  double threshold = 0;
  std::optional<double> drift;
  std::map<std::string, std::string> health_errors;  // By what has them.
};

class Metrics {
 public:
  explicit Metrics(Log::Printer printer) : log_(std::move(printer)) {}

  Status& status() { return status_; }

  Log& log() { return log_; }

  void Drop(Loss loss, uint64_t count, std::string_view example = "");
  // For what is counted elsewhere.
  void DropUpTo(Loss loss, uint64_t total);
  // Logs what has been dropped since the last such message, if that was a while ago or `is_last`.
  void LogDrops(Clock::time_point now, bool is_last = false);

  // The service is unhealthy while anything has a health error. Both changes are logged.
  void SetHealthError(const std::string& what, const std::string& text);
  void ClearHealthError(const std::string& what);

 private:
  struct Unlogged {
    uint64_t count = 0;
    std::string example;
    std::optional<Clock::time_point> logged_at;
  };

  Log log_;
  Status status_;
  std::array<Unlogged, kLosses> unlogged_;
};

}  // namespace neuropulse
