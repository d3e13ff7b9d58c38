#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <thread>

#include "telemetry/metrics.h"

namespace httplib {
class Server;
}  // namespace httplib

namespace neuropulse {

// Serves /metrics and /healthz from the status that it was last given.
class Monitor {
 public:
  // Binds the socket. Throws Error, starting with `where`.
  Monitor(const std::string& endpoint, const std::string& where);
  ~Monitor();
  Monitor(const Monitor&) = delete;
  Monitor& operator=(const Monitor&) = delete;

  void Start();
  const std::string& url() const { return url_; }
  void Publish(const Status& status);

 private:
  Status Latest();

  std::unique_ptr<httplib::Server> server_;
  std::string url_;
  std::mutex mutex_;
  Status status_;
  Clock::time_point published_at_ = Clock::now();
  std::jthread thread_;
};

}  // namespace neuropulse
