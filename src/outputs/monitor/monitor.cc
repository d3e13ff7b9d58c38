#include "outputs/monitor/monitor.h"

#include "outputs/monitor/status_text.h"

namespace neuropulse {

Monitor::Monitor(const std::string& endpoint, const std::string& where)
    : server_(endpoint, where, [this](std::string_view path) { return Answer(path); }) {}

HttpResponse Monitor::Answer(std::string_view path) {
  if (path == "/metrics")
    return {200, "text/plain; version=0.0.4; charset=utf-8", ToPrometheus(Latest())};
  if (path != "/healthz") return {.status = 404};
  const Status status = Latest();
  return {status.health_errors.empty() ? 200U : 503U, "application/json", ToHealthJson(status)};
}

void Monitor::Publish(const Status& status) {
  const std::scoped_lock lock(mutex_);
  status_ = status;
  published_at_ = Clock::now();
}

Status Monitor::Latest() {
  constexpr std::chrono::seconds kLongestSilence(60);
  const std::scoped_lock lock(mutex_);
  Status status = status_;
  if (Clock::now() - published_at_ > kLongestSilence)
    status.health_errors["the service"] = "the service has stood still for over a minute";
  return status;
}

}  // namespace neuropulse
