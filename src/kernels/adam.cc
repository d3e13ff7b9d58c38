#include "kernels/adam.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/adam.cc"
#include <hwy/foreach_target.h>

#include "kernels/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace neuropulse::HWY_NAMESPACE {

void AdamUpdate(AdamStep step, std::span<const float> gradient, float* mean, float* square,
                float* weights) {
  ForEachVector(gradient.size(), [&](auto d, size_t i) HWY_ATTR {
    // The averages of a synapse that stays silent would decay into slow subnormal numbers.
    const auto average = [&](float beta, const float* old, auto fresh) HWY_ATTR {
      const auto value =
          hn::MulAdd(hn::Set(d, beta), hn::LoadU(d, old), hn::Mul(hn::Set(d, 1 - beta), fresh));
      return hn::IfThenZeroElse(hn::Lt(hn::Abs(value), hn::Set(d, 1e-30F)), value);
    };
    const auto g = hn::Mul(hn::LoadU(d, &gradient[i]), hn::Set(d, step.gradient_scale));
    const auto m = average(kAdamBeta1, mean + i, g);
    const auto v = average(kAdamBeta2, square + i, hn::Mul(g, g));
    const auto size =
        hn::Add(hn::Sqrt(hn::Mul(v, hn::Set(d, step.square_correction))), hn::Set(d, 1e-8F));
    const auto shrunk = hn::Mul(hn::LoadU(d, weights + i), hn::Set(d, step.shrink));
    hn::StoreU(m, d, mean + i);
    hn::StoreU(v, d, square + i);
    hn::StoreU(hn::NegMulAdd(hn::Set(d, step.step_size), hn::Div(m, size), shrunk), d, weights + i);
  });
}

}  // namespace neuropulse::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace neuropulse {

HWY_EXPORT(AdamUpdate);

void AdamUpdate(const AdamStep& step, std::span<const float> gradient, std::span<float> mean,
                std::span<float> square, std::span<float> weights) {
  HWY_DYNAMIC_DISPATCH(AdamUpdate)(step, gradient, mean.data(), square.data(), weights.data());
}

}  // namespace neuropulse
#endif
