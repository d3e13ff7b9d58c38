#pragma once

#include <mutex>
#include <string>

#include "outputs/monitor/http_server.h"
#include "telemetry/metrics.h"

namespace neuropulse {

// Serves /metrics and /healthz from the status that it was last given.
class Monitor {
 public:
  // Binds the socket. Throws Error, starting with `where`.
  Monitor(const std::string& endpoint, const std::string& where);

  // No thread runs before this.
  void Start() { server_.Start(); }
  const std::string& url() const { return server_.url(); }
  void Publish(const Status& status);

 private:
  Status Latest();
  HttpResponse Answer(std::string_view path);

  std::mutex mutex_;
  Status status_;
  Clock::time_point published_at_ = Clock::now();
  HttpServer server_;  // The last member, so that its thread ends first.
};

}  // namespace neuropulse
