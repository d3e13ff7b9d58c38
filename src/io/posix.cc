#include "io/posix.h"

#include <poll.h>

#include <cerrno>
#include <cstring>

#include "base/fail.h"

namespace neuropulse {

bool IsReady(int descriptor, int events, std::chrono::milliseconds wait) {
  pollfd wanted{descriptor, static_cast<int16_t>(events), 0};
  return poll(&wanted, 1, static_cast<int>(wait.count())) > 0;
}

void FailWithErrno(std::string_view what) { Fail("{}: {}", what, std::strerror(errno)); }

}  // namespace neuropulse
