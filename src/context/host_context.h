#pragma once

#include <cstddef>
#include <optional>

#include "context/bounded_table.h"
#include "context/rhythm.h"
#include "context/tally.h"
#include "traffic/hash.h"

namespace neuropulse {

// All that is known around one look, with that look counted. Valid until the next is added.
struct Surroundings {
  const Look& look;
  Contact contact;
  const Tally& source;    // All that the source began.
  const Tally& target;    // All that was begun to the target.
  const Tally& pair;      // From the source to the target.
  const Tally& sweep;     // From the source to this port, on any host.
  const Tally& server;    // From any host to this port of the target.
  const Tally& channel;   // From the source to this port of the target.
  const Rhythm& rhythm;   // Of the channel.
  float since_lookup;     // Seconds since the source's last DNS query, or kMissing.
  float begun_by_target;  // Its own recent flows. A host behind the sensor has some.
};

// The recent past of each host, pair and service, in fixed memory.
class HostContext {
 public:
  static constexpr size_t kDefaultCapacity = 49'152;

  // Each table holds `capacity` entries, and those for pairs and channels half as many again.
  explicit HostContext(size_t capacity = kDefaultCapacity);

  Surroundings Add(const Look& look);

  // Entries in recent use that had to make room.
  size_t shed() const;
  // The share in use of the fullest table.
  double fill() const;

  template <typename Archive>
  void Serialize(Archive& archive) {
    archive(hash_, sources_, targets_, pairs_, sweeps_, servers_, channels_);
  }

 private:
  struct Source : Tally {
    std::optional<Microseconds> lookup;

    template <typename Archive>
    void Serialize(Archive& archive) {
      archive(static_cast<Tally&>(*this), lookup);
    }
  };
  struct Channel : Tally {
    Rhythm rhythm;

    template <typename Archive>
    void Serialize(Archive& archive) {
      archive(static_cast<Tally&>(*this), rhythm);
    }
  };

  SeededHash hash_;
  BoundedTable<Source> sources_;
  BoundedTable<Tally> targets_;
  BoundedTable<Tally> pairs_;
  BoundedTable<Tally> sweeps_;
  BoundedTable<Tally> servers_;
  BoundedTable<Channel> channels_;
};

}  // namespace neuropulse
