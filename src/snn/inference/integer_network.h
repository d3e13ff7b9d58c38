// The network in integers, for inference on one record at a time. Its logits are the same on every
// CPU. It rounds the model's weights when it is made, and then allocates nothing.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "snn/inference/integer_layer.h"
#include "snn/inference/integer_transformer.h"
#include "snn/inference/modules.h"

namespace neuropulse {

// By how much the highest logit leads the next.
float Lead(std::span<const float> logits);

class IntegerNetwork {
 public:
  // `model` must outlive the network. With no exits, every record runs through all of it.
  IntegerNetwork(const ModelData& model, std::span<const Exit> exits);

  // The logits, which are valid until the next call.
  std::span<const float> Run(std::span<const Code> codes, Laps* laps = nullptr);

  // These three are of the last record.
  void Count(Workload& workload) const;
  const InputSpikes& input() const { return input_; }
  const SpikeBits& spikes(size_t layer) const { return layers_[layer].spikes(); }

  std::vector<IntegerTransformer::Block> AttentionBlocks() {
    return transformer_ ? transformer_->AttentionBlocks()
                        : std::vector<IntegerTransformer::Block>();
  }

 private:
  struct ReadOut {
    size_t steps;
    float margin;
    VectorLinear layer;
  };

  IntegerNetwork(const ModelData& model, std::span<const Exit> exits, const Layout& layout);

  void RunUntil(size_t steps, Laps* laps);
  std::span<const float> Finish(Laps* laps);

  const Encoder& encoder_;
  Modules modules_;
  InputSpikes input_;
  std::vector<IntegerLayer> layers_;
  std::vector<ReadOut> exits_;
  std::optional<IntegerTransformer> transformer_;
  NormWeights head_norm_;
  VectorLinear head_;
  std::optional<VectorLinear> bypass_;
  Floats summary_;

  size_t steps_run_ = 0;
  size_t exits_passed_ = 0;
};

}  // namespace neuropulse
