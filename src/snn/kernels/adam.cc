#include "snn/kernels/adam.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "snn/kernels/adam.cc"
#include <hwy/foreach_target.h>

#include "snn/kernels/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace neuropulse::HWY_NAMESPACE {

void AdamUpdate(AdamStep step, std::span<const float> gradient, AdamArrays a) {
  ForEachVector(gradient.size(), [&](auto d, size_t i) HWY_ATTR {
    // The averages of a synapse that stays silent would decay into slow subnormal numbers.
    const auto average = [&](float beta, const float* old, auto fresh) HWY_ATTR {
      const auto value =
          hn::MulAdd(hn::Set(d, beta), hn::LoadU(d, old), hn::Mul(hn::Set(d, 1 - beta), fresh));
      return hn::IfThenZeroElse(hn::Lt(hn::Abs(value), hn::Set(d, 1e-30F)), value);
    };
    const auto before = hn::LoadU(d, a.weights + i);
    const auto task = hn::Mul(hn::LoadU(d, &gradient[i]), hn::Set(d, step.gradient_scale));
    auto g = task;
    auto step_size = hn::Set(d, step.step_size);
    if (a.anchor != nullptr) {
      g = hn::MulAdd(hn::LoadU(d, a.stiffness + i), hn::Sub(before, hn::LoadU(d, a.anchor + i)), g);
      step_size = hn::Mul(step_size, hn::LoadU(d, a.plasticity + i));
    }
    const auto m = average(kAdamBeta1, a.mean + i, g);
    const auto v = average(kAdamBeta2, a.square + i, hn::Mul(g, g));
    const auto size =
        hn::Add(hn::Sqrt(hn::Mul(v, hn::Set(d, step.square_correction))), hn::Set(d, 1e-8F));
    const auto after =
        hn::NegMulAdd(step_size, hn::Div(m, size), hn::Mul(before, hn::Set(d, step.shrink)));
    hn::StoreU(m, d, a.mean + i);
    hn::StoreU(v, d, a.square + i);
    hn::StoreU(after, d, a.weights + i);
    hn::StoreU(hn::MulAdd(task, hn::Sub(before, after), hn::LoadU(d, a.path + i)), d, a.path + i);
  });
}

}  // namespace neuropulse::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace neuropulse {

HWY_EXPORT(AdamUpdate);

void AdamUpdate(const AdamStep& step, std::span<const float> gradient, const AdamArrays& arrays) {
  HWY_DYNAMIC_DISPATCH(AdamUpdate)(step, gradient, arrays);
}

}  // namespace neuropulse
#endif
