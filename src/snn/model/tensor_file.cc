#include "snn/model/tensor_file.h"

#include <algorithm>
#include <cmath>

#include "base/fail.h"

namespace neuropulse {

std::vector<size_t> ShapeOf(const Tensor& tensor) {
  return tensor.is_matrix ? std::vector{tensor.rows, tensor.cols} : std::vector{tensor.cols};
}

void CheckShape(const Safetensors& file, const std::string& name,
                const std::vector<size_t>& shape) {
  if (file.Shape(name) != shape) Fail("the shape of tensor '{}' does not match the settings", name);
}

std::vector<float> ReadFinite(const Safetensors& file, const std::string& name) {
  std::vector<float> values = file.Values<float>(name);
  if (!std::ranges::all_of(values, [](float value) { return std::isfinite(value); })) {
    Fail("tensor '{}' holds a value that is not finite", name);
  }
  return values;
}

}  // namespace neuropulse
