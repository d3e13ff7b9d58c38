#include "snn/kernels/top_k.h"

#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "snn/kernels/top_k.cc"
#include <hwy/foreach_target.h>

#include <hwy/contrib/math/math-inl.h>

#include "snn/kernels/cutoff-inl.h"
#include "snn/kernels/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace neuropulse::HWY_NAMESPACE {
namespace {

constexpr float kTaken = -std::numeric_limits<float>::infinity();
constexpr float kLowestExponent = -40;  // Keeps the weights clear of slow subnormal numbers.

template <typename D>
HWY_INLINE void Choose(D d, size_t query, Matrix scores, Choices chosen, Matrix weights) {
  const hn::RebindToUnsigned<D> keys;
  auto taken = hn::Set(keys, ~0U);
  for (size_t rank = 0; rank < chosen.rows; ++rank) {
    auto best = hn::Set(d, kTaken);
    auto best_key = hn::Zero(keys);
    auto key = hn::Zero(keys);
    for (size_t row = 0; row < scores.rows; ++row, key = hn::Add(key, hn::Set(keys, 1))) {
      const auto score = hn::IfThenElse(hn::RebindMask(d, hn::Eq(key, taken)), hn::Set(d, kTaken),
                                        hn::LoadU(d, &scores[row][query]));
      hn::StoreU(score, d, &scores[row][query]);
      best_key = hn::IfThenElse(hn::RebindMask(keys, hn::Gt(score, best)), key, best_key);
      best = hn::Max(best, score);
    }
    hn::StoreU(best, d, &weights[rank][query]);
    hn::StoreU(best_key, keys, &chosen[rank][query]);
    taken = best_key;
  }
}

template <typename D>
HWY_INLINE void ChooseMany(D d, size_t query, ConstMatrix scores, Choices chosen, Matrix weights) {
  const Cutoff<D> cutoff = FindCutoff(d, scores, query, chosen.rows);
  float floors[hn::MaxLanes(D())];
  int32_t ties[hn::MaxLanes(D())];
  hn::StoreU(cutoff.score, d, floors);
  hn::StoreU(cutoff.ties, hn::RebindToSigned<D>(), ties);
  for (size_t lane = 0; lane < hn::Lanes(d); ++lane) {
    // A key that is not taken is overwritten by the next, so that no branch depends on a score.
    int ties_left = ties[lane];
    for (size_t key = 0, taken = 0; key < scores.rows && taken < chosen.rows; ++key) {
      const float score = scores[key][query + lane];
      chosen[taken][query + lane] = key;
      weights[taken][query + lane] = score;
      const int is_tie = static_cast<int>(score == floors[lane]) & static_cast<int>(ties_left > 0);
      ties_left -= is_tie;
      taken += static_cast<int>(score > floors[lane]) | is_tie;
    }
  }
}

template <typename D>
HWY_INLINE void Softmax(D d, size_t query, float scale, Matrix weights) {
  auto highest = hn::Set(d, kTaken);
  for (size_t j = 0; j < weights.rows; ++j)
    highest = hn::Max(highest, hn::LoadU(d, &weights[j][query]));
  auto sum = hn::Zero(d);
  for (size_t j = 0; j < weights.rows; ++j) {
    const auto exponent =
        hn::Mul(hn::Sub(hn::LoadU(d, &weights[j][query]), highest), hn::Set(d, scale));
    const auto power = hn::Exp(d, hn::Max(exponent, hn::Set(d, kLowestExponent)));
    hn::StoreU(power, d, &weights[j][query]);
    sum = hn::Add(sum, power);
  }
  for (size_t j = 0; j < weights.rows; ++j) {
    hn::StoreU(hn::Div(hn::LoadU(d, &weights[j][query]), sum), d, &weights[j][query]);
  }
}

}  // namespace

void SoftmaxTopK(const Matrix& scores, float scale, const Choices& chosen, const Matrix& weights) {
  if (chosen.rows == scores.rows) {
    Copy(scores, weights);
    for (uint32_t key = 0; key < chosen.rows; ++key) std::ranges::fill(chosen[key], key);
  } else if (chosen.rows > kMostRescans) {
    ForEachVector(scores.cols,
                  [&](auto d, size_t q) HWY_ATTR { ChooseMany(d, q, scores, chosen, weights); });
  } else {
    ForEachVector(scores.cols,
                  [&](auto d, size_t q) HWY_ATTR { Choose(d, q, scores, chosen, weights); });
  }
  ForEachVector(scores.cols, [&](auto d, size_t q) HWY_ATTR { Softmax(d, q, scale, weights); });
}

void SoftmaxTopKBackward(ConstMatrix weights, float scale, Matrix gradient) {
  ForEachVector(weights.cols, [&](auto d, size_t q) HWY_ATTR {
    auto mean = hn::Zero(d);
    for (size_t j = 0; j < weights.rows; ++j) {
      mean = hn::MulAdd(hn::LoadU(d, &weights[j][q]), hn::LoadU(d, &gradient[j][q]), mean);
    }
    for (size_t j = 0; j < weights.rows; ++j) {
      const auto slope = hn::Mul(hn::LoadU(d, &weights[j][q]), hn::Set(d, scale));
      hn::StoreU(hn::Mul(slope, hn::Sub(hn::LoadU(d, &gradient[j][q]), mean)), d, &gradient[j][q]);
    }
  });
}

void AddChosen(ConstChoices chosen, ConstMatrix weights, ConstMatrix values, Matrix out) {
  for (size_t j = 0; j < chosen.rows; ++j) {
    for (size_t q = 0; q < chosen.cols; ++q) {
      AddScaled(weights[j][q], values[chosen[j][q]].data(), out[q].data(), out.cols);
    }
  }
}

void AddToChosen(ConstChoices chosen, ConstMatrix weights, ConstMatrix values, Matrix out) {
  for (size_t j = 0; j < chosen.rows; ++j) {
    for (size_t q = 0; q < chosen.cols; ++q) {
      AddScaled(weights[j][q], values[q].data(), out[chosen[j][q]].data(), out.cols);
    }
  }
}

void DotChosen(ConstChoices chosen, ConstMatrix a, ConstMatrix b, Matrix dots) {
  for (size_t j = 0; j < chosen.rows; ++j) {
    for (size_t q = 0; q < chosen.cols; ++q) {
      dots[j][q] = Dot(a[q].data(), b[chosen[j][q]].data(), a.cols);
    }
  }
}

}  // namespace neuropulse::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace neuropulse {

HWY_EXPORT(SoftmaxTopK);
HWY_EXPORT(SoftmaxTopKBackward);
HWY_EXPORT(AddChosen);
HWY_EXPORT(AddToChosen);
HWY_EXPORT(DotChosen);

void SoftmaxTopK(Matrix scores, float scale, Choices chosen, Matrix weights) {
  HWY_DYNAMIC_DISPATCH(SoftmaxTopK)(scores, scale, chosen, weights);
}

void SoftmaxTopKBackward(ConstMatrix weights, float scale, Matrix gradient) {
  HWY_DYNAMIC_DISPATCH(SoftmaxTopKBackward)(weights, scale, gradient);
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
