// Selection of the best scores, and products that use only what was selected.
#pragma once

#include <cstdint>

#include "snn/kernels/matrix.h"

namespace neuropulse {

using Choices = MatrixView<uint32_t>;
using ConstChoices = MatrixView<const uint32_t>;

// Here a query is a column, so that a vector holds several queries and no lane looks at another.

// scores: [keys, queries]; chosen and weights: [k, queries]. Lists each query's k best keys, and
// gives them the weights softmax(scale * score). Ties go to the lower key. Overwrites `scores`.
void SoftmaxTopK(Matrix scores, float scale, Choices chosen, Matrix weights);

// Turns the gradient of those weights into that of the chosen scores.
void SoftmaxTopKBackward(ConstMatrix weights, float scale, Matrix gradient);

// out[q] += sum over j of weights[j][q] values[chosen[j][q]]
void AddChosen(ConstChoices chosen, ConstMatrix weights, ConstMatrix values, Matrix out);

// out[chosen[j][q]] += weights[j][q] values[q]
void AddToChosen(ConstChoices chosen, ConstMatrix weights, ConstMatrix values, Matrix out);

// dots[j][q] = a[q] . b[chosen[j][q]]
void DotChosen(ConstChoices chosen, ConstMatrix a, ConstMatrix b, Matrix dots);

}  // namespace neuropulse
