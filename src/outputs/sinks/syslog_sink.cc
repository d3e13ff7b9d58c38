#include <fmt/chrono.h>
#include <sys/un.h>
#include <syslog.h>

#include <array>
#include <cerrno>
#include <climits>
#include <ctime>

#include "base/fail.h"
#include "io/posix.h"
#include "net/endpoint.h"
#include "outputs/sinks/sink.h"

namespace neuropulse {
namespace {

// syslog() would drop a message without a word when nothing listens.
class SyslogSink final : public Sink {
 public:
  SyslogSink(const std::string& target, const std::string& where) {
    if (target.starts_with('/')) {
      auto& local = reinterpret_cast<sockaddr_un&>(endpoint_.storage);
      if (target.size() >= sizeof local.sun_path) Fail("{}: the socket's path is too long", where);
      local.sun_family = AF_UNIX;
      target.copy(local.sun_path, target.size());
      endpoint_.size = sizeof local;
    } else {
      const bool has_port = target.find(':') != std::string::npos && !target.ends_with(']');
      endpoint_ = Endpoint::Parse(has_port ? target : target + ":514", where);
      std::array<char, HOST_NAME_MAX + 1> name{};
      gethostname(name.data(), HOST_NAME_MAX);
      host_ = std::string(name.data()) + ' ';
    }
    Connect(fmt::format("{}: cannot reach {}", where, target));
  }

  void Deliver(std::deque<Message>& waiting) override {
    if (!socket_) Connect("cannot connect");
    for (; !waiting.empty(); waiting.pop_front()) {
      const std::string& line = waiting.front().text;
      // RFC 3164's form, which every daemon reads.
      const std::string message = fmt::format(
          "<{}>{:%b %e %H:%M:%S} {}neuropulse[{}]: {}", LOG_DAEMON | LOG_WARNING,
          fmt::localtime(std::time(nullptr)), host_, getpid(), line.substr(0, line.size() - 1));
      // Over UDP, a refusal comes back as an error on the socket. On loopback it is there at once.
      char unused = 0;
      if (send(socket_.get(), message.data(), message.size(), 0) >= 0 &&
          (recv(socket_.get(), &unused, 1, 0) >= 0 || errno == EAGAIN))
        continue;
      if (errno == EAGAIN) return;
      const Descriptor broken = std::move(socket_);
      FailWithErrno("cannot send");
    }
  }

 private:
  void Connect(const std::string& what) {
    Descriptor opened(
        socket(endpoint_.storage.ss_family, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
    if (!opened || connect(opened.get(), endpoint_.get(), endpoint_.size) != 0) FailWithErrno(what);
    socket_ = std::move(opened);
  }

  Endpoint endpoint_;
  std::string host_;
  Descriptor socket_;
};

}  // namespace

std::unique_ptr<Sink> OpenSyslogSink(const std::string& target, const std::string& where) {
  return std::make_unique<SyslogSink>(target, where);
}

}  // namespace neuropulse
