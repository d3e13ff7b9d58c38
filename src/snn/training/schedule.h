#pragma once

#include <cstddef>
#include <limits>

#include "neuropulse/settings.h"

namespace neuropulse {

// The learning rate rises, holds while validation improves, and then falls to zero over half as
// many rounds as it held. So a run that stops early still ends with small steps.
class Schedule {
 public:
  Schedule(const Settings::Training& settings, size_t steps_per_round);

  // For a step of the current round.
  double LearningRate(size_t step) const;
  // Of the whole run. It jumps forward when the run is cut short.
  double Fraction(size_t step) const;

  // Returns true if the loss is the lowest so far.
  bool EndRound(double validation_loss);

  size_t rounds_done() const { return rounds_done_; }
  bool done() const { return rounds_done_ == last_round_; }

 private:
  double Rounds(size_t step) const;

  Settings::Training settings_;
  size_t steps_per_round_;
  size_t held_rounds_;
  size_t last_round_;
  size_t rounds_done_ = 0;
  size_t best_round_ = 0;
  double best_loss_ = std::numeric_limits<double>::infinity();
};

}  // namespace neuropulse
