// The layers in order, with the activations of one tile of records. Weights are kept apart, so each
// thread has its own Network and all share the weights. This is the float network, which learns.
#pragma once

#include <optional>
#include <vector>

#include "snn/model/dense.h"
#include "snn/model/encoder.h"
#include "snn/model/feed_forward.h"
#include "snn/model/rcca.h"
#include "snn/model/self_attention.h"
#include "snn/model/spiking_layer.h"

namespace neuropulse {

class Network {
 public:
  // `encoder` must outlive the network. With no capacity, only the layout is of use.
  Network(const Settings& settings, const Encoder& encoder, size_t classes, Capacity capacity = {});

  // A number of records whose activations stay in the cache.
  static size_t TileSize(const Settings& settings);

  const Layout& layout() const { return layout_; }
  const Tensor& input_weights() const { return spiking_.front().input_weights(); }
  Floats InitialWeights(Random& random) const;

  // Returns the logits, [records, classes]. They are valid until the next call.
  Matrix Forward(const Floats& weights, Codes codes, uint64_t noise = 0);

  // Adds the gradient of a loss whose derivative for the last call's logits is `d_logits`, plus
  // that of `penalty_scale` x each record's penalty on high firing rates.
  void Backward(const Backprop& backprop, ConstMatrix d_logits, float penalty_scale);

  // Adds |pre x post| of Eq. 14 for each weight of each matrix, over the last call's `records`.
  // It reads the activations that Backward overwrites, so it comes first.
  void AddCoactivity(size_t records, Floats& sums);

 private:
  struct Transformer {
    Transformer(const Settings& settings, Capacity capacity, Layout& layout);

    size_t tokens_per_record;
    Rcca rcca;
    std::optional<SelfAttention> self_attention;
    FeedForward feed_forward;
    MatrixBuffer tokens;  // Their gradient on the way back.
    MatrixBuffer pooled;  // Likewise.
  };

  void RunSpiking(const Floats& weights, Codes codes, uint64_t noise);
  void SpikingBackward(const Backprop& backprop, ConstMatrix d_rates, float penalty_scale);

  const Encoder& encoder_;
  Settings::Training training_;
  Layout layout_;
  InputSpikes fired_;
  std::vector<Events> input_spikes_;
  std::vector<SpikingLayer> spiking_;
  std::optional<Transformer> transformer_;
  size_t head_inputs_;
  Norm head_norm_;
  Linear head_;
  std::optional<Linear> bypass_;
  MatrixBuffer rates_;
  MatrixBuffer d_rates_;
  MatrixBuffer d_bypassed_;
  MatrixBuffer logits_;
};

}  // namespace neuropulse
