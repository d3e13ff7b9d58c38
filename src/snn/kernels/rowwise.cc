#include "snn/kernels/rowwise.h"

#include <cmath>
#include <numbers>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "snn/kernels/rowwise.cc"
#include <hwy/foreach_target.h>

#include <hwy/contrib/math/math-inl.h>

#include "snn/kernels/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace neuropulse::HWY_NAMESPACE {
namespace {

constexpr float kFarTail = 8;  // Past this, the normal distribution is 0 or 1 in a float.

// Phi(-a) for a >= 0, from formula 7.1.28 of Abramowitz and Stegun: the error is under 1e-6.
template <typename D, typename V>
HWY_INLINE V NormalTail(D d, V a) {
  constexpr float kRoot = std::numbers::sqrt2_v<float>;
  auto q = hn::MulAdd(a, hn::Set(d, 0.0000430638F / 8), hn::Set(d, 0.0002765672F / 4 / kRoot));
  q = hn::MulAdd(a, q, hn::Set(d, 0.0001520143F / 4));
  q = hn::MulAdd(a, q, hn::Set(d, 0.0092705272F / 2 / kRoot));
  q = hn::MulAdd(a, q, hn::Set(d, 0.0422820123F / 2));
  q = hn::MulAdd(a, q, hn::Set(d, 0.0705230784F / kRoot));
  q = hn::MulAdd(a, q, hn::Set(d, 1));
  for (int squarings = 0; squarings < 4; ++squarings) q = hn::Mul(q, q);
  return hn::Div(hn::Set(d, 0.5F), q);
}

}  // namespace

void AddRowSum(float scale, ConstMatrix x, float* sum) {
  ForEachVector(x.cols, [&](auto d, size_t i) HWY_ATTR {
    auto total = hn::Zero(d);
    for (size_t row = 0; row < x.rows; ++row) total = hn::Add(total, hn::LoadU(d, &x[row][i]));
    hn::StoreU(hn::MulAdd(hn::Set(d, scale), total, hn::LoadU(d, sum + i)), d, sum + i);
  });
}

void Broadcast(float scale, const float* x, Matrix y) {
  ForEachVector(y.cols, [&](auto d, size_t i) HWY_ATTR {
    const auto value = hn::Mul(hn::Set(d, scale), hn::LoadU(d, x + i));
    for (size_t row = 0; row < y.rows; ++row) hn::StoreU(value, d, &y[row][i]);
  });
}

float SumOfSquares(std::span<const float> x) { return Dot(x.data(), x.data(), x.size()); }

float Minimum(std::span<const float> x) {
  auto lowest = hn::Set(Wide(), x[0]);
  size_t i = 0;
  for (; i + kLanes <= x.size(); i += kLanes) lowest = hn::Min(lowest, hn::LoadU(Wide(), &x[i]));
  float result = hn::GetLane(hn::MinOfLanes(Wide(), lowest));
  for (; i < x.size(); ++i) result = std::min(result, x[i]);
  return result;
}

void Normalize(ConstMatrix x, const float* gain, const float* shift, Matrix y, Matrix moments) {
  // One loop for each stage lets the CPU overlap the long chains of different rows.
  const float share = 1 / static_cast<float>(x.cols);
  for (size_t row = 0; row < x.rows; ++row) {
    moments[row][0] = share * SumOver(x.cols, [&](auto d, size_t i)
                                                  HWY_ATTR { return hn::LoadU(d, &x[row][i]); });
  }
  for (size_t row = 0; row < x.rows; ++row) {
    const float squares = SumOver(x.cols, [&](auto d, size_t i) HWY_ATTR {
      const auto centred = hn::Sub(hn::LoadU(d, &x[row][i]), hn::Set(d, moments[row][0]));
      return hn::Mul(centred, centred);
    });
    moments[row][1] = 1 / std::sqrt(share * squares + kVarianceFloor);
  }
  for (size_t row = 0; row < x.rows; ++row) {
    const float mean = moments[row][0];
    const float scale = moments[row][1];
    ForEachVector(x.cols, [&](auto d, size_t i) HWY_ATTR {
      const auto z =
          hn::Mul(hn::Sub(hn::LoadU(d, &x[row][i]), hn::Set(d, mean)), hn::Set(d, scale));
      hn::StoreU(hn::MulAdd(z, hn::LoadU(d, gain + i), hn::LoadU(d, shift + i)), d, &y[row][i]);
    });
  }
}

void NormalizeBackward(ConstMatrix x, ConstMatrix moments, const float* gain, ConstMatrix d_y,
                       Matrix d_x, float* d_gain) {
  const float share = 1 / static_cast<float>(x.cols);
  for (size_t row = 0; row < x.rows; ++row) {
    const float mean = moments[row][0];
    const float scale = moments[row][1];
    const auto z = [&](auto d, size_t i) HWY_ATTR {
      return hn::Mul(hn::Sub(hn::LoadU(d, &x[row][i]), hn::Set(d, mean)), hn::Set(d, scale));
    };
    const auto d_z = [&](auto d, size_t i) HWY_ATTR {
      return hn::Mul(hn::LoadU(d, &d_y[row][i]), hn::LoadU(d, gain + i));
    };
    const float d_mean = share * SumOver(x.cols, d_z);
    const float d_spread = share * SumOver(x.cols, [&](auto d, size_t i) HWY_ATTR {
                             return hn::Mul(d_z(d, i), z(d, i));
                           });
    ForEachVector(x.cols, [&](auto d, size_t i) HWY_ATTR {
      const auto rest =
          hn::NegMulAdd(z(d, i), hn::Set(d, d_spread), hn::Sub(d_z(d, i), hn::Set(d, d_mean)));
      hn::StoreU(hn::MulAdd(rest, hn::Set(d, scale), hn::LoadU(d, &d_x[row][i])), d, &d_x[row][i]);
      hn::StoreU(hn::MulAdd(hn::LoadU(d, &d_y[row][i]), z(d, i), hn::LoadU(d, d_gain + i)), d,
                 d_gain + i);
    });
  }
}

void MeanGelu(ConstMatrix x, float* mean) {
  const float share = 1 / static_cast<float>(x.rows);
  ForEachVector(x.cols, [&](auto d, size_t i) HWY_ATTR {
    auto total = hn::Zero(d);
    for (size_t row = 0; row < x.rows; ++row) {
      const auto value = hn::LoadU(d, &x[row][i]);
      const auto size = hn::Min(hn::Abs(value), hn::Set(d, kFarTail));
      total = hn::Add(total, hn::NegMulAdd(size, NormalTail(d, size), hn::Max(value, hn::Zero(d))));
    }
    hn::StoreU(hn::Mul(total, hn::Set(d, share)), d, mean + i);
  });
}

void MeanGeluBackward(const float* d_mean, Matrix x) {
  constexpr float kDensityAtZero = std::numbers::inv_sqrtpi_v<float> / std::numbers::sqrt2_v<float>;
  const float share = 1 / static_cast<float>(x.rows);
  for (size_t row = 0; row < x.rows; ++row) {
    ForEachVector(x.cols, [&](auto d, size_t i) HWY_ATTR {
      const auto value = hn::LoadU(d, &x[row][i]);
      const auto size = hn::Min(hn::Abs(value), hn::Set(d, kFarTail));
      const auto bell = hn::Exp(d, hn::Mul(hn::Mul(size, size), hn::Set(d, -0.5F)));
      // The slope at -a is Phi(-a) - a phi(a), and the slope at a is 1 less that.
      const auto left =
          hn::NegMulAdd(hn::Mul(size, hn::Set(d, kDensityAtZero)), bell, NormalTail(d, size));
      const auto slope =
          hn::IfThenElse(hn::Lt(value, hn::Zero(d)), left, hn::Sub(hn::Set(d, 1), left));
      hn::StoreU(hn::Mul(slope, hn::Mul(hn::LoadU(d, d_mean + i), hn::Set(d, share))), d,
                 &x[row][i]);
    });
  }
}

}  // namespace neuropulse::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace neuropulse {

HWY_EXPORT(AddRowSum);
HWY_EXPORT(Broadcast);
HWY_EXPORT(SumOfSquares);
HWY_EXPORT(Minimum);
HWY_EXPORT(Normalize);
HWY_EXPORT(NormalizeBackward);
HWY_EXPORT(MeanGelu);
HWY_EXPORT(MeanGeluBackward);

void AddRowSum(float scale, ConstMatrix x, std::span<float> sum) {
  HWY_DYNAMIC_DISPATCH(AddRowSum)(scale, x, sum.data());
}

void Broadcast(float scale, std::span<const float> x, Matrix y) {
  HWY_DYNAMIC_DISPATCH(Broadcast)(scale, x.data(), y);
}

float SumOfSquares(std::span<const float> x) { return HWY_DYNAMIC_DISPATCH(SumOfSquares)(x); }

float Minimum(std::span<const float> x) { return HWY_DYNAMIC_DISPATCH(Minimum)(x); }

void Normalize(ConstMatrix x, std::span<const float> gain, std::span<const float> shift, Matrix y,
               Matrix moments) {
  HWY_DYNAMIC_DISPATCH(Normalize)(x, gain.data(), shift.data(), y, moments);
}

void NormalizeBackward(ConstMatrix x, ConstMatrix moments, std::span<const float> gain,
                       ConstMatrix d_y, Matrix d_x, std::span<float> d_gain) {
  HWY_DYNAMIC_DISPATCH(NormalizeBackward)(x, moments, gain.data(), d_y, d_x, d_gain.data());
}

void MeanGelu(ConstMatrix x, std::span<float> mean) {
  HWY_DYNAMIC_DISPATCH(MeanGelu)(x, mean.data());
}

void MeanGeluBackward(std::span<const float> d_mean, Matrix x) {
  HWY_DYNAMIC_DISPATCH(MeanGeluBackward)(d_mean.data(), x);
}

}  // namespace neuropulse
#endif
