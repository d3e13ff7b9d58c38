// What happens in a cell for a while: nothing, an attack, or something harmless that looks like
// one.
#pragma once

#include <string_view>

#include "base/random.h"

namespace neuropulse::ran {

inline constexpr std::string_view kNormal = "normal";
inline constexpr double kSilenceDb = -100;

struct Episode {
  std::string_view label = kNormal;
  int seconds = 0;

  // Power over the noise, at the base station and at a UE 100 m from the source.
  double uplink_noise_db = kSilenceDb;
  double downlink_noise_db = kSilenceDb;
  double noise_duty = 1;  // The share of the time for which it is on.

  double completed_accesses = 0;  // Extra random accesses a second that go on to connect.
  double abandoned_accesses = 0;  // Extra preambles a second that nobody follows up.
  double churn = 0;               // The chance for each UE to leave in a second.
  double load = 1;                // A factor on all UEs' traffic.

  double sender_share = 0;  // Of the UEs, that send the following. Only they carry the label.
  double sender_bitrate = 0;
  double sender_packet_bytes = 1400;
  double sender_reply_share = 0;  // Downlink bits for each bit sent.

  static Episode Draw(Random& random);
};

}  // namespace neuropulse::ran
