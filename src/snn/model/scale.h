#pragma once

#include <array>
#include <cstdint>
#include <vector>

namespace neuropulse {

// One feature of one record, as the encoder sees it. A row of codes is an encoded record.
using Code = uint16_t;

inline constexpr Code kMissingCode = 0;

// The codes of a number rise with it: below the fitted range, inside it, above it.
inline constexpr Code kOutsideLevels = 32;
inline constexpr Code kInsideLevels = 4096;
inline constexpr Code kFirstInside = 1 + kOutsideLevels;
inline constexpr Code kFirstAbove = kFirstInside + kInsideLevels;
inline constexpr Code kNumberCodes = kFirstAbove + kOutsideLevels;

// Maps the numbers of one feature to codes.
class Scale {
 public:
  // `knots` are the distinct quantiles, rising, from the minimum to the maximum.
  explicit Scale(std::vector<float> knots = {0});

  // Values that are not finite are left out.
  static Scale Fit(std::vector<float> values);

  Code Encode(float value) const {
    // Most values in most tables are small counts.
    if (value >= 0 && value < kSmallCounts) {
      const auto count = static_cast<int>(value);
      if (static_cast<float>(count) == value) return small_counts_[count];
    }
    return Compute(value);
  }
  // The roundest number that has this code, which is not kMissingCode.
  float Decode(Code code) const;
  const std::vector<float>& knots() const { return knots_; }

 private:
  static constexpr int kSmallCounts = 512;

  Code Compute(float value) const;

  std::vector<float> knots_;
  double log_low_;
  double log_high_;
  std::array<Code, kSmallCounts> small_counts_{};
};

}  // namespace neuropulse
