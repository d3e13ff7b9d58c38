#pragma once

#include <functional>
#include <string>

namespace neuropulse {

// The instruction set that the kernels use on this CPU, such as "AVX2".
std::string SimdTarget();

// For tests: runs `body` with the kernels held to each target that the CPU has.
void ForEachSimdTarget(const std::function<void()>& body);

}  // namespace neuropulse
