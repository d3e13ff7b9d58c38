#include "snn/model/scale.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace neuropulse {
namespace {

constexpr size_t kQuantiles = 65;

double SignedLog(double value) { return std::copysign(std::log(1 + std::abs(value)), value); }

// 0 just past the edge of the range, the middle level at e times the edge, the last at infinity.
int OutsideLevel(double log_distance) {
  return std::min(kOutsideLevels - 1,
                  static_cast<int>(kOutsideLevels * (1 - 1 / (1 + log_distance))));
}

}  // namespace

Scale::Scale(std::vector<float> knots)
    : knots_(std::move(knots)),
      log_low_(SignedLog(knots_.front())),
      log_high_(SignedLog(knots_.back())) {
  for (int count = 0; count < kSmallCounts; ++count)
    small_counts_[count] = Compute(static_cast<float>(count));
}

Scale Scale::Fit(std::vector<float> values) {
  std::erase_if(values, [](float value) { return !std::isfinite(value); });
  if (values.empty()) return Scale();
  std::ranges::sort(values);
  std::vector<float> knots;
  for (size_t i = 0; i < kQuantiles; ++i) {
    const float knot = values[i * (values.size() - 1) / (kQuantiles - 1)];
    if (knots.empty() || knot > knots.back()) knots.push_back(knot);
  }
  return Scale(std::move(knots));
}

Code Scale::Compute(float value) const {
  if (value == knots_.front()) return kFirstInside;
  if (std::isnan(value)) return kMissingCode;
  const double log = SignedLog(value);
  if (value < knots_.front()) return kFirstInside - 1 - OutsideLevel(log_low_ - log);
  if (value > knots_.back()) return kFirstAbove + OutsideLevel(log - log_high_);

  // A search without branches for the last knot under the value.
  size_t under = 0;
  for (size_t left = knots_.size(); left > 1; left -= left / 2) {
    under += knots_[under + left / 2] < value ? left / 2 : 0;
  }
  const double low = knots_[under];
  const double rank = (static_cast<double>(under) + (value - low) / (knots_[under + 1] - low)) /
                      static_cast<double>(knots_.size() - 1);
  double position = log_high_ > log_low_ ? (log - log_low_) / (log_high_ - log_low_) : rank;
  if (knots_.size() >= 3) position = (position + rank) / 2;
  return static_cast<Code>(kFirstInside + 0.5 + position * (kInsideLevels - 1));
}

float Scale::Decode(Code code) const {
  const auto knot = std::ranges::find(knots_, code, [&](float value) { return Encode(value); });
  if (knot != knots_.end()) return *knot;
  // The lowest number whose code is at least `wanted`, by halving on the logarithmic scale.
  const auto edge = [&](int wanted) {
    const auto number = [](double log) { return std::copysign(std::expm1(std::abs(log)), log); };
    double high = SignedLog(1e38);
    double low = -high;
    for (int step = 0; step < 64; ++step) {
      const double middle = (low + high) / 2;
      (Encode(static_cast<float>(number(middle))) < wanted ? low : high) = middle;
    }
    return number(high);
  };
  const double low = edge(code);
  const double high = edge(code + 1);
  for (int power = 38; power > -38; --power) {
    const double unit = std::pow(10.0, power);
    const double round = (high <= 0 ? std::floor(high / unit) : std::ceil(low / unit)) * unit;
    if (Encode(static_cast<float>(round)) == code) return static_cast<float>(round) + 0.0F;
  }
  return static_cast<float>(low);
}

}  // namespace neuropulse
