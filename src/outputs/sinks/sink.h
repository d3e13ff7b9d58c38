#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <stdexcept>
#include <string>

namespace neuropulse {

struct Message {
  std::string text;  // Whole lines.
  uint64_t incident = 0;
};

// Somewhere that lines go.
class Sink {
 public:
  virtual ~Sink() = default;

  // Threads may start here, and no earlier.
  virtual void Start() {}
  // Throws Error, and then goes on as before.
  virtual void Reopen() {}
  // Takes off the front those that have arrived. It waits for a moment at most. Throws Error with
  // the cause of a failure, and is then called again.
  virtual void Deliver(std::deque<Message>& waiting) = 0;
  // In its place, when nothing is waiting.
  virtual void Idle() {}
};

// A failure that cannot pass. It is no Error, since those are tried again.
struct SinkClosed : std::runtime_error {
  using std::runtime_error::runtime_error;
};

enum class Durability : uint8_t { kOnDisk, kInCache };

// Appends. "-" is standard output.
std::unique_ptr<Sink> OpenFileSink(const std::string& path, Durability durability);
// The path of a socket, or HOST:PORT for UDP.
std::unique_ptr<Sink> OpenSyslogSink(const std::string& target, const std::string& where);

}  // namespace neuropulse
