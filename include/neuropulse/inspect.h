// What goes on inside a model of tables. docs/python.md gives the shapes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "neuropulse/input.h"
#include "neuropulse/model.h"

namespace neuropulse {

template <typename T>
struct Array {
  std::string name;
  std::vector<size_t> shape;
  std::vector<T> values = {};  // Row-major.
};

template <typename T>
using Arrays = std::vector<Array<T>>;

// These run the whole integer network for each record, on one thread. The first axis is the record.
// They throw Error for bad input, and for a result of over 2^31 values.
Arrays<uint8_t> Spikes(const Model& model, const Input& input,
                       const ProgressCallback& progress = {});
Arrays<float> FiringRates(const Model& model, const Input& input,
                          const ProgressCallback& progress = {});
Arrays<float> AttentionWeights(const Model& model, const Input& input,
                               const ProgressCallback& progress = {});
// Q, K and V of each block of attention.
Arrays<float> AttentionInputs(const Model& model, const Input& input,
                              const ProgressCallback& progress = {});

// For each module, the fields of Operations in their order.
Arrays<double> OperationCounts(const Model& model, const Input& input, bool with_exits,
                               const ProgressCallback& progress = {});

enum class TensorKind : uint8_t { kWeights, kHebbian, kFisher, kPath };

// The weights or their importances, with the names and shapes of the model file.
Arrays<float> Tensors(const Model& model, TensorKind kind);

}  // namespace neuropulse
