#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>

#include "neuropulse/address.h"
#include "telemetry/metrics.h"

namespace neuropulse::netflow {

// An exporter numbers the messages of each stream apart.
struct StreamKey {
  Address exporter;
  uint16_t port;
  uint16_t version;
  uint32_t domain;  // For version 5, the engine.

  auto operator<=>(const StreamKey&) const = default;
};

// What one message held.
struct MessageCounts {
  uint32_t sequence = 0;
  uint32_t records = 0;
  uint32_t options = 0;  // How many of the records were options.
  bool is_whole = true;  // If not, it had an unknown number of further records.
};

// Counts the records that the sequence numbers show to be lost. Version 9 numbers its messages, and
// the other versions their records.
class Sequences {
 public:
  explicit Sequences(Metrics& metrics) : metrics_(metrics) {}

  void Add(const StreamKey& key, const MessageCounts& message);
  // Once a second. A gap counts at the second call, unless late messages have filled it by then.
  void Tick();

 private:
  struct Stream {
    MessageCounts latest;
    std::optional<MessageCounts> stray = {};  // It was out of sequence, and may begin a new one.
    std::array<uint64_t, 2> missing = {};     // Numbers, from before the last tick and since.
    uint64_t messages = 0;
    uint64_t records = 0;
  };

  Metrics& metrics_;
  std::map<StreamKey, Stream> streams_;
};

}  // namespace neuropulse::netflow
