#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <numbers>
#include <utility>
#include <vector>

namespace neuropulse {

// SplitMix64. The distributions of <random> differ between standard libraries, and a seed must mean
// the same everywhere.
class Random {
 public:
  explicit Random(uint64_t seed) : state_(seed) {}

  uint64_t Next() {
    uint64_t z = state_ += 0x9E3779B97F4A7C15U;
    z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9U;
    z = (z ^ (z >> 27)) * 0x94D049BB133111EBU;
    return z ^ (z >> 31);
  }

  // Makes all later draws depend on `value`.
  void Mix(uint64_t value) { state_ = Next() ^ value; }

  size_t Below(size_t limit) { return Next() % limit; }
  double Uniform() { return static_cast<double>(Next() >> 11) * 0x1p-53; }
  double Uniform(double low, double high) { return low + (high - low) * Uniform(); }
  // As many draws fall between 1 and 10 as between 10 and 100.
  double LogUniform(double low, double high) { return low * std::pow(high / low, Uniform()); }
  bool Chance(double probability) { return Uniform() < probability; }
  double Exponential(double mean) { return -mean * std::log1p(-Uniform()); }

  double Normal(double mean, double deviation) {
    const double radius = std::sqrt(Exponential(2));
    return mean + deviation * radius * std::cos(2 * std::numbers::pi * Uniform());
  }

  template <typename T>
  T OneOf(std::initializer_list<T> items) {
    return items.begin()[Below(items.size())];
  }
  template <typename T>
  T OneOf(const std::vector<T>& items) {
    return items[Below(items.size())];
  }

  // Each item has the weight before it.
  template <typename T>
  T Weighted(std::initializer_list<std::pair<double, T>> items) {
    double left = 0;
    for (const auto& item : items) left += item.first;
    left *= Uniform();
    for (const auto& item : items) {
      left -= item.first;
      if (left < 0) return item.second;
    }
    return items.begin()->second;
  }

  template <typename T>
  void Shuffle(std::vector<T>& items) {
    for (size_t i = items.size(); i > 1; --i) std::swap(items[i - 1], items[Below(i)]);
  }

 private:
  uint64_t state_;
};

}  // namespace neuropulse
