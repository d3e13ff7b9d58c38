// From the two kinds of evidence about a record to its score and alert.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "neuropulse/detect.h"

namespace neuropulse {

struct Evidence {
  uint16_t class_id = 0;      // The most probable class.
  float attack_log_odds = 0;  // The classifier's log-odds of an attack.
  float distance = 0;         // From the benign profile.
};

// Turns a value into its surprise: minus the logarithm of the share of benign records that reach
// it. It is linear between the knots and past the last, so the worst attacks still differ.
struct Tail {
  static constexpr size_t kKnots = 16;

  std::array<float, kKnots> values{};  // Neither list ever falls.
  std::array<float, kKnots> surprises{};
  float slope = 1;  // Past the last knot.

  float Surprise(float value) const;
  bool operator==(const Tail&) const = default;
};

// What a score means, and so what training and lessons must preserve.
enum class AlertPolicy : uint8_t {
  // A score tells how rare a record is among the held-out benign ones. After every change to the
  // model, the threshold is fitted to the false-alarm budget again.
  kRarity,
  // A score is minus the logarithm of the probability of the benign class, and only a calibration
  // moves the threshold. An alert needs near certainty, so a lesson must keep old records' logits.
  kCertainty,
};

struct AlertRule {
  Tail attack_log_odds;
  Tail distance;
  float threshold = 0;

  Verdict Judge(const Evidence& evidence) const;
  bool operator==(const AlertRule&) const = default;
};

}  // namespace neuropulse
