#include "outputs/monitor/monitor.h"

#include <httplib.h>

#include "io/posix.h"
#include "net/endpoint.h"
#include "outputs/monitor/status_text.h"

namespace neuropulse {

Monitor::Monitor(const std::string& endpoint, const std::string& where)
    : server_(std::make_unique<httplib::Server>()) {
  constexpr size_t kThreads = 4;
  server_->new_task_queue = [] { return new httplib::ThreadPool(kThreads); };
  // An idle connection would hold a thread, and poll.
  server_->set_keep_alive_max_count(1)
      .set_keep_alive_timeout(1)
      .set_read_timeout(1)
      .set_payload_max_length(0);
  // By default, a second program could share the port.
  server_->set_socket_options([](int socket) {
    const int yes = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
  });
  server_->Get(
      "/metrics", [this](const httplib::Request& /*request*/, httplib::Response& response) {
        response.set_content(ToPrometheus(Latest()), "text/plain; version=0.0.4; charset=utf-8");
      });
  server_->Get("/healthz",
               [this](const httplib::Request& /*request*/, httplib::Response& response) {
                 const Status status = Latest();
                 response.status = status.health_errors.empty() ? 200 : 503;
                 response.set_content(ToHealthJson(status), "application/json");
               });

  const Endpoint wanted = Endpoint::Parse(endpoint, where);
  const std::string host = wanted.address().ToString();
  const int port = wanted.port() == 0 ? server_->bind_to_any_port(host) : wanted.port();
  if (port < 0 || (wanted.port() != 0 && !server_->bind_to_port(host, port)))
    FailWithErrno(where + ": cannot listen on " + EndpointText(wanted.address(), wanted.port()));
  url_ = "http://" + EndpointText(wanted.address(), port);
}

Monitor::~Monitor() { server_->stop(); }

void Monitor::Start() {
  thread_ = std::jthread([this] { server_->listen_after_bind(); });
  // Until then, stop() would do nothing.
  while (!server_->is_running()) std::this_thread::yield();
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
