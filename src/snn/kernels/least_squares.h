#pragma once

#include "snn/kernels/matrix.h"

namespace neuropulse {

// The w, [x.cols, y.cols], with the least sum of the squares of x w - y and of w itself. The second
// term gives a column of x that is always zero the weight zero.
MatrixBuffer LeastSquares(ConstMatrix x, ConstMatrix y);

}  // namespace neuropulse
