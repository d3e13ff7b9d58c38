#include "snn/kernels/targets.h"

#include <hwy/highway.h>

namespace neuropulse {

std::string SimdTarget() { return hwy::TargetName(hwy::SupportedAndGeneratedTargets().front()); }

void ForEachSimdTarget(const std::function<void()>& body) {
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    body();
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace neuropulse
