#include "snn/training/schedule.h"

#include <algorithm>

namespace neuropulse {

Schedule::Schedule(const Settings::Training& settings, size_t steps_per_round)
    : settings_(settings),
      steps_per_round_(steps_per_round),
      held_rounds_(settings.rounds * 2 / 3),
      last_round_(settings.rounds) {}

double Schedule::Rounds(size_t step) const {
  return static_cast<double>(rounds_done_) +
         static_cast<double>(step) / static_cast<double>(steps_per_round_);
}

double Schedule::LearningRate(size_t step) const {
  constexpr double kWarmUpRounds = 0.5;
  const double rising = Rounds(step + 1) / kWarmUpRounds;
  const double falling = (static_cast<double>(last_round_) - Rounds(step)) /
                         static_cast<double>(last_round_ - held_rounds_);
  return settings_.learning_rate * std::min({rising, 1.0, falling});
}

double Schedule::Fraction(size_t step) const {
  return Rounds(step) / static_cast<double>(last_round_);
}

bool Schedule::EndRound(double validation_loss) {
  ++rounds_done_;
  if (validation_loss < best_loss_) {
    best_loss_ = validation_loss;
    best_round_ = rounds_done_;
  } else if (rounds_done_ < held_rounds_ && rounds_done_ - best_round_ >= settings_.patience) {
    held_rounds_ = rounds_done_;
    last_round_ = held_rounds_ + (held_rounds_ + 1) / 2;
  }
  return best_round_ == rounds_done_;
}

}  // namespace neuropulse
