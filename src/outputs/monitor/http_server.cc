#include "outputs/monitor/http_server.h"

#include <fcntl.h>
#include <microhttpd.h>
#include <netinet/in.h>

#include <deque>
#include <thread>
#include <utility>

#include "base/fail.h"
#include "io/posix.h"
#include "net/endpoint.h"

namespace neuropulse {
namespace {

// `endpoint` gets the port that was chosen, if it asked for any.
Descriptor Listen(Endpoint& endpoint, const std::string& where) {
  const int family = endpoint.storage.ss_family;
  Descriptor listener(socket(family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  const auto set = [&](int level, int option, int value) {
    return setsockopt(listener.get(), level, option, &value, sizeof value) == 0;
  };
  if (!listener || !set(SOL_SOCKET, SO_REUSEADDR, 1) ||
      (family == AF_INET6 && !set(IPPROTO_IPV6, IPV6_V6ONLY, 0)) ||
      bind(listener.get(), endpoint.get(), endpoint.size) != 0 ||
      listen(listener.get(), SOMAXCONN) != 0 ||
      getsockname(listener.get(), endpoint.get(), &endpoint.size) != 0)
    FailWithErrno(where + ": cannot listen on " +
                  EndpointText(endpoint.address(), endpoint.port()));
  return listener;
}

// The library closes the connection after a response that comes before the request's body is read.
MHD_Result Respond(void* handler, MHD_Connection* connection, const char* path, const char* method,
                   const char* /*version*/, const char* /*body*/, size_t* /*body_size*/,
                   void** /*context*/) {
  HttpResponse answer{.status = MHD_HTTP_METHOD_NOT_ALLOWED};
  try {
    if (const std::string_view verb = method; verb == "GET" || verb == "HEAD")
      answer = (*static_cast<HttpServer::Handler*>(handler))(path);
  } catch (const std::exception&) {
    answer.status = MHD_HTTP_INTERNAL_SERVER_ERROR;
  }
  const std::unique_ptr<MHD_Response, decltype(&MHD_destroy_response)> response(
      MHD_create_response_from_buffer(answer.body.size(), answer.body.data(),
                                      MHD_RESPMEM_MUST_COPY),
      MHD_destroy_response);
  if (!response) return MHD_NO;
  MHD_add_response_header(response.get(), "Content-Type", answer.content_type.c_str());
  MHD_add_response_header(response.get(), "Connection", "close");
  if (answer.status == MHD_HTTP_METHOD_NOT_ALLOWED)
    MHD_add_response_header(response.get(), "Allow", "GET, HEAD");
  return MHD_queue_response(connection, answer.status, response.get());
}

}  // namespace

// The library's own timeout starts again with each byte, and at its limit of connections it accepts
// no more. Slow clients could then keep all others out, so both limits are enforced here.
class OpenConnections {
 public:
  static void Notify(void* self, MHD_Connection* connection, void** /*context*/,
                     MHD_ConnectionNotificationCode event) {
    std::deque<Open>& open = static_cast<OpenConnections*>(self)->open_;
    if (event == MHD_CONNECTION_NOTIFY_STARTED) {
      open.push_back({connection, Clock::now() + HttpServer::kLongestConnection});
    } else {
      std::erase_if(open, [&](const Open& one) { return one.connection == connection; });
    }
  }

  // The library sees the end of the stream, and then closes the socket itself.
  void EnforceLimits() {
    while (!open_.empty() &&
           (open_.size() > HttpServer::kMostConnections || open_.front().deadline < Clock::now())) {
      if (const MHD_ConnectionInfo* info =
              MHD_get_connection_info(open_.front().connection, MHD_CONNECTION_INFO_CONNECTION_FD))
        shutdown(info->connect_fd, SHUT_RDWR);
      open_.pop_front();
    }
  }

 private:
  struct Open {
    MHD_Connection* connection;
    Clock::time_point deadline;
  };

  std::deque<Open> open_;  // The oldest first.
};

// Each member uses those before it.
struct HttpServer::State {
  Handler handler;
  OpenConnections connections = {};
  std::unique_ptr<MHD_Daemon, decltype(&MHD_stop_daemon)> daemon{nullptr, MHD_stop_daemon};
  std::jthread thread = {};
};

HttpServer::HttpServer(const std::string& endpoint, const std::string& where, Handler handler)
    : state_(std::make_unique<State>(std::move(handler))) {
  Endpoint own = Endpoint::Parse(endpoint, where);
  const Descriptor listener = Listen(own, where);
  url_ = "http://" + EndpointText(own.address(), own.port());
  // The library closes the socket that it is given.
  const int given = fcntl(listener.get(), F_DUPFD_CLOEXEC, 0);
  if (given < 0) FailWithErrno(where + ": cannot serve " + url_);
  // Without a flag for a thread of its own, it works only inside MHD_run_wait().
  state_->daemon.reset(MHD_start_daemon(
      MHD_USE_EPOLL, 0, nullptr, nullptr, Respond, &state_->handler, MHD_OPTION_LISTEN_SOCKET,
      given, MHD_OPTION_CONNECTION_MEMORY_LIMIT, kMostRequestBytes, MHD_OPTION_CONNECTION_LIMIT,
      unsigned{2 * kMostConnections}, MHD_OPTION_NOTIFY_CONNECTION, OpenConnections::Notify,
      &state_->connections, MHD_OPTION_END));
  if (!state_->daemon) Fail("{}: cannot serve {}", where, url_);
}

HttpServer::~HttpServer() = default;

void HttpServer::Start() {
  state_->thread = std::jthread([&state = *state_](const std::stop_token& stop) {
    constexpr int kWaitMilliseconds = 100;
    while (!stop.stop_requested()) {
      MHD_run_wait(state.daemon.get(), kWaitMilliseconds);
      state.connections.EnforceLimits();
    }
  });
}

}  // namespace neuropulse
