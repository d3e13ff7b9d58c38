// The parts of the integer engine, whose work and time are reported apart.
#pragma once

#include <chrono>
#include <cstddef>
#include <string>
#include <vector>

namespace neuropulse {

// Their numbers, in the order in which a record meets them.
struct Modules {
  explicit Modules(size_t layers) : exits(first_layer + layers) {}

  std::vector<std::string> Names() const {
    std::vector<std::string> names = {"encoder"};
    while (names.size() < exits)
      names.push_back("spiking." + std::to_string(names.size() - first_layer));
    names.insert(names.end(), {"exits", "rcca", "attention", "ffn", "head", "alerts"});
    return names;
  }

  size_t encoder = 0;
  size_t first_layer = 1;
  size_t exits;
  size_t rcca = exits + 1;
  size_t self_attention = exits + 2;
  size_t feed_forward = exits + 3;
  size_t head = exits + 4;
  size_t alerts = exits + 5;
};

// Shares the time that passes among the modules.
class Laps {
 public:
  using Clock = std::chrono::steady_clock;

  struct Total {
    Clock::duration time{};
    size_t laps = 0;
  };

  explicit Laps(size_t modules) : totals_(modules) {}

  void Start() { last_ = Clock::now(); }
  void End(size_t module) {
    const Clock::time_point now = Clock::now();
    totals_[module].time += now - last_;
    ++totals_[module].laps;
    last_ = now;
  }

  const std::vector<Total>& totals() const { return totals_; }

 private:
  std::vector<Total> totals_;
  Clock::time_point last_;
};

inline void EndLap(Laps* laps, size_t module) {
  if (laps != nullptr) laps->End(module);
}

}  // namespace neuropulse
