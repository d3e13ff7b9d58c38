// Dense products. Each output is summed in the order of the inner index, so a row of the result
// never depends on the other rows or on how many there are.
#pragma once

#include <span>

#include "snn/kernels/matrix.h"

namespace neuropulse {

// c = a b, plus `bias` in each row unless it is empty.
void MatMul(ConstMatrix a, ConstMatrix b, std::span<const float> bias, Matrix c);

// c += a b
void AddMatMul(ConstMatrix a, ConstMatrix b, Matrix c);

// c += transpose(a) b
void AddTransposedMatMul(ConstMatrix a, ConstMatrix b, Matrix c);

void Transpose(ConstMatrix from, Matrix to);

}  // namespace neuropulse
