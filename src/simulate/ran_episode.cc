#include "simulate/ran_episode.h"

#include <array>
#include <cmath>

namespace neuropulse::ran {
namespace {

// Strengths are spread evenly over orders of magnitude, so that weak attacks are common.
double LogUniform(double low, double high, Random& random) {
  return low * std::pow(high / low, random.Uniform());
}

Episode Jamming(Random& random) {
  const double power_db = random.Uniform(4, 28);
  const double band = random.Uniform();
  return {.label = "jamming",
          .uplink_noise_db = band < 0.8 ? power_db : kSilenceDb,
          .downlink_noise_db = band > 0.2 ? power_db + 16 : kSilenceDb,
          .noise_duty = random.Chance(0.5) ? 1 : random.Uniform(0.15, 0.7)};
}

Episode BusyNeighbour(Random& random) {
  return {.uplink_noise_db = random.Uniform(-3, 8),
          .downlink_noise_db = random.Uniform(5, 22),
          .noise_duty = random.Uniform(0.6, 1)};
}

Episode SignallingStorm(Random& random) {
  return {.label = "signalling_storm",
          .completed_accesses = LogUniform(6, 200, random),
          .churn = random.Uniform(0, 0.1)};
}

Episode Crowd(Random& random) {
  return {
      .completed_accesses = LogUniform(2, 18, random), .churn = 0.1, .load = random.Uniform(1, 3)};
}

Episode RandomAccessFlood(Random& random) {
  return {.label = "rach_flood", .abandoned_accesses = LogUniform(3, 400, random)};
}

// Meters wake at the same moment, and their preambles collide.
Episode SensorsWake(Random& random) {
  const double accesses = LogUniform(4, 25, random);
  return {.completed_accesses = accesses,
          .abandoned_accesses = accesses * random.Uniform(0.1, 0.6)};
}

Episode UplinkFlood(Random& random) {
  return {.label = "uplink_flood",
          .sender_share = random.Uniform(0.3, 0.9),
          .sender_bitrate = LogUniform(3e5, 3e7, random),
          .sender_packet_bytes = LogUniform(64, 1400, random),
          .sender_reply_share = random.Chance(0.7) ? 0 : random.Uniform(0, 0.05)};
}

Episode Uploads(Random& random) {
  return {.sender_share = random.Uniform(0.05, 0.3),
          .sender_bitrate = LogUniform(5e5, 1e7, random),
          .sender_reply_share = random.Uniform(0.005, 0.05)};
}

}  // namespace

Episode Episode::Draw(Random& random) {
  constexpr std::array kKinds = {Jamming,           BusyNeighbour, SignallingStorm, Crowd,
                                 RandomAccessFlood, SensorsWake,   UplinkFlood,     Uploads};
  Episode episode = random.Chance(0.35) ? Episode() : kKinds[random.Below(kKinds.size())](random);
  episode.seconds = static_cast<int>(random.Uniform(3, 15));
  return episode;
}

}  // namespace neuropulse::ran
