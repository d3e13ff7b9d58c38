// Checked reads and writes of a model file's tensors.
#pragma once

#include <string>
#include <vector>

#include "io/safetensors.h"
#include "snn/model/parameters.h"

namespace neuropulse {

std::vector<size_t> ShapeOf(const Tensor& tensor);

void CheckShape(const Safetensors& file, const std::string& name, const std::vector<size_t>& shape);

std::vector<float> ReadFinite(const Safetensors& file, const std::string& name);

}  // namespace neuropulse
