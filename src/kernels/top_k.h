// Selection of the best scores, and products that use only what was selected.
#pragma once

#include <cstdint>

#include "kernels/matrix.h"

namespace neuropulse {

using Choices = MatrixView<uint32_t>;
using ConstChoices = MatrixView<const uint32_t>;

// For each row of `scores`, lists the columns of the k = chosen.cols highest, and gives them the
// weights softmax(scale * score). Ties go to the lower column. Overwrites `scores`. The rows of
// `weights` must be contiguous.
void SoftmaxTopK(Matrix scores, float scale, Choices chosen, Matrix weights);

// out[i] += sum over j of weights[i][j] values[chosen[i][j]]
void AddChosen(ConstChoices chosen, ConstMatrix weights, ConstMatrix values, Matrix out);

// out[chosen[i][j]] += weights[i][j] values[i]
void AddToChosen(ConstChoices chosen, ConstMatrix weights, ConstMatrix values, Matrix out);

// dots[i][j] = a[i] . b[chosen[i][j]]
void DotChosen(ConstChoices chosen, ConstMatrix a, ConstMatrix b, Matrix dots);

}  // namespace neuropulse
