// Eq. 8-13 for one record with int8 products: from counts of spikes to the mean token. The files
// of the same names in model/ define the blocks.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "snn/inference/integer_attention.h"
#include "snn/inference/modules.h"
#include "snn/model/model_data.h"

namespace neuropulse {

// The gain and shift of a layer norm. They point into the model.
struct NormWeights {
  NormWeights(const ModelData& model, const Layout& layout, const std::string& name)
      : gain(layout.Find(name + ".gain").Vector(model.weights)),
        shift(layout.Find(name + ".shift").Vector(model.weights)) {}

  std::span<const float> gain;
  std::span<const float> shift;
};

class IntegerTransformer {
 public:
  IntegerTransformer(const ModelData& model, const Layout& layout);

  void Run(std::span<const int16_t> counts, std::span<float> mean_token, Laps* laps);
  // Adds the work of the last record.
  void Count(Workload& workload) const;

  struct Block {
    size_t module;
    IntegerAttention& attention;
    ConstMatrix qkv;  // Of the last record.
  };
  std::vector<Block> AttentionBlocks();

 private:
  struct SelfAttention {
    SelfAttention(const ModelData& model, const Layout& layout);

    NormWeights norm;
    TokenLinear qkv_layer;
    IntegerAttention attention;
    TokenLinear output_layer;
    TokenBuffer qkv;
    TokenBuffer heads;
  };

  void RunRcca(std::span<const int16_t> counts);
  void RunFeedForward(std::span<float> mean_token);
  Operations CountProjection() const;

  Modules modules_;
  size_t population_;
  size_t token_count_;
  size_t width_;
  TokenBuffer tokens_;
  TokenBuffer normalized_;

  Int8Tokens counts_;
  TokenBuffer projected_;
  Int8Tokens projection_;
  std::vector<uint32_t> fan_out_;  // For each neuron, its weights that are not zero.
  std::optional<IntegerAttention> rcca_;

  std::optional<SelfAttention> self_attention_;

  NormWeights norm_;
  TokenLinear first_;
  VectorLinear second_;
  TokenBuffer hidden_;
  Floats mean_hidden_;
};

}  // namespace neuropulse
