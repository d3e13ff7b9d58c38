#pragma once

#include <cstdint>
#include <vector>

namespace neuropulse {

// One feature of one record, as the encoder sees it. A row of codes is an encoded record.
using Code = uint16_t;

inline constexpr Code kMissingCode = 0;

// The codes of a number rise with it: below the fitted range, inside it, above it.
inline constexpr Code kOutsideLevels = 32;
inline constexpr Code kInsideLevels = 1024;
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

  Code Encode(float value) const;
  // The roundest number that has this code, which is not kMissingCode.
  float Decode(Code code) const;
  const std::vector<float>& knots() const { return knots_; }

 private:
  std::vector<float> knots_;
  double log_low_;
  double log_high_;
};

}  // namespace neuropulse
