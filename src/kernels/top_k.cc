#include "kernels/top_k.h"

#include <limits>
#include <numeric>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/top_k.cc"
#include <hwy/foreach_target.h>

#include <hwy/contrib/math/math-inl.h>

#include "kernels/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace neuropulse::HWY_NAMESPACE {
namespace {

constexpr float kTaken = -std::numeric_limits<float>::infinity();
constexpr float kLowestExponent = -40;  // Keeps the weights clear of slow subnormal numbers.

HWY_INLINE uint32_t FirstMaximum(const float* scores, size_t count) {
  float best = kTaken;
  ForEachVector(count, [&](auto d, size_t i) HWY_ATTR {
    best = std::max(best, hn::GetLane(hn::MaxOfLanes(d, hn::LoadU(d, scores + i))));
  });
  size_t first = count - 1;
  ForEachVector(count, [&](auto d, size_t i) HWY_ATTR {
    const intptr_t lane = hn::FindFirstTrue(d, hn::Eq(hn::LoadU(d, scores + i), hn::Set(d, best)));
    if (lane >= 0) first = std::min(first, i + lane);
  });
  return static_cast<uint32_t>(first);
}

}  // namespace

void SoftmaxTopK(Matrix scores, float scale, Choices chosen, Matrix weights) {
  if (chosen.cols == scores.cols) {
    Copy(scores, weights);
    for (size_t row = 0; row < scores.rows; ++row) {
      std::iota(chosen[row].begin(), chosen[row].end(), 0);
    }
  } else {
    // Rows run inside ranks, so that a row's store has retired before the row is loaded again.
    for (size_t rank = 0; rank < chosen.cols; ++rank) {
      for (size_t row = 0; row < scores.rows; ++row) {
        const uint32_t best = FirstMaximum(scores[row].data(), scores.cols);
        chosen[row][rank] = best;
        weights[row][rank] = scores[row][best];
        scores[row][best] = kTaken;
      }
    }
  }
  for (size_t row = 0; row < weights.rows; ++row) {
    const float highest = std::ranges::max(weights[row]);
    for (float& weight : weights[row]) weight -= highest;
  }
  ForEachVector(weights.rows * weights.cols, [&](auto d, size_t i) HWY_ATTR {
    const auto exponent = hn::Mul(hn::LoadU(d, weights.data + i), hn::Set(d, scale));
    hn::StoreU(hn::Exp(d, hn::Max(exponent, hn::Set(d, kLowestExponent))), d, weights.data + i);
  });
  for (size_t row = 0; row < weights.rows; ++row) {
    const float share = 1 / std::accumulate(weights[row].begin(), weights[row].end(), 0.0F);
    for (float& weight : weights[row]) weight *= share;
  }
}

void AddChosen(ConstChoices chosen, ConstMatrix weights, ConstMatrix values, Matrix out) {
  for (size_t row = 0; row < chosen.rows; ++row) {
    for (size_t j = 0; j < chosen.cols; ++j) {
      AddScaled(weights[row][j], values[chosen[row][j]].data(), out[row].data(), out.cols);
    }
  }
}

void AddToChosen(ConstChoices chosen, ConstMatrix weights, ConstMatrix values, Matrix out) {
  for (size_t row = 0; row < chosen.rows; ++row) {
    for (size_t j = 0; j < chosen.cols; ++j) {
      AddScaled(weights[row][j], values[row].data(), out[chosen[row][j]].data(), out.cols);
    }
  }
}

void DotChosen(ConstChoices chosen, ConstMatrix a, ConstMatrix b, Matrix dots) {
  for (size_t row = 0; row < chosen.rows; ++row) {
    for (size_t j = 0; j < chosen.cols; ++j) {
      dots[row][j] = Dot(a[row].data(), b[chosen[row][j]].data(), a.cols);
    }
  }
}

}  // namespace neuropulse::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace neuropulse {

HWY_EXPORT(SoftmaxTopK);
HWY_EXPORT(AddChosen);
HWY_EXPORT(AddToChosen);
HWY_EXPORT(DotChosen);

void SoftmaxTopK(Matrix scores, float scale, Choices chosen, Matrix weights) {
  HWY_DYNAMIC_DISPATCH(SoftmaxTopK)(scores, scale, chosen, weights);
}

void AddChosen(ConstChoices chosen, ConstMatrix weights, ConstMatrix values, Matrix out) {
  HWY_DYNAMIC_DISPATCH(AddChosen)(chosen, weights, values, out);
}

void AddToChosen(ConstChoices chosen, ConstMatrix weights, ConstMatrix values, Matrix out) {
  HWY_DYNAMIC_DISPATCH(AddToChosen)(chosen, weights, values, out);
}

void DotChosen(ConstChoices chosen, ConstMatrix a, ConstMatrix b, Matrix dots) {
  HWY_DYNAMIC_DISPATCH(DotChosen)(chosen, a, b, dots);
}

}  // namespace neuropulse
#endif
