#include "snn/model/network.h"

#include <fmt/format.h>

#include <algorithm>

#include "snn/kernels/rowwise.h"
#include "snn/model/settings.h"

namespace neuropulse {
namespace {

std::vector<SpikingLayer> MakeSpikingLayers(const Settings& settings, size_t inputs,
                                            Capacity capacity, Layout& layout) {
  std::vector<SpikingLayer> layers;
  for (const size_t neurons : settings.spiking.layers) {
    layers.emplace_back(fmt::format("spiking.{}", layers.size()), settings, inputs, neurons,
                        capacity, layout);
    inputs = neurons;
  }
  return layers;
}

}  // namespace

Network::Transformer::Transformer(const Settings& settings, Capacity capacity, Layout& layout)
    : tokens_per_record(TokenCount(settings)),
      rcca(settings, capacity, layout),
      self_attention(settings.ablation.no_self_attention
                         ? std::nullopt
                         : std::make_optional<SelfAttention>(settings, capacity, layout)),
      feed_forward(settings, capacity, layout),
      tokens(capacity.records * tokens_per_record, settings.attention.width),
      pooled(capacity.records, settings.attention.width) {}

Network::Network(const Settings& settings, const Encoder& encoder, size_t classes,
                 Capacity capacity)
    : encoder_(encoder),
      training_(settings.training),
      fired_(encoder.features(), settings.encoder.steps),
      input_spikes_(capacity.Slots(), Events(settings.encoder.steps, fired_.neurons.size())),
      spiking_(MakeSpikingLayers(settings, encoder.neurons(), capacity, layout_)),
      transformer_(settings.ablation.snn_only
                       ? std::nullopt
                       : std::make_optional<Transformer>(settings, capacity, layout_)),
      head_inputs_(transformer_ ? settings.attention.width : spiking_.back().neurons()),
      head_norm_("head.norm", head_inputs_, 1, capacity, layout_),
      head_("head", head_inputs_, classes, Linear::kBias, layout_),
      rates_(capacity.records, spiking_.back().neurons()),
      d_rates_(capacity.BackwardRecords(), spiking_.back().neurons()),
      d_bypassed_(capacity.BackwardRecords(), spiking_.back().neurons()),
      logits_(capacity.records, classes) {
  layout_.MarkAsFirst(input_weights());
  if (HasBypass(settings))
    bypass_.emplace("bypass", spiking_.back().neurons(), classes, Linear::kNoBias, layout_);
}

size_t Network::TileSize(const Settings& settings) {
  return std::clamp<size_t>(3072 / TokenCount(settings), 1, 12);
}

Floats Network::InitialWeights(Random& random) const {
  Floats weights = layout_.InitialWeights(random);
  // Training may never make these fire. At zero they do no harm, and stay free for later learning.
  const Matrix first = input_weights().In(weights);
  for (const size_t neuron : encoder_.ReserveNeurons()) Fill(first.Rows(neuron, 1), 0);
  return weights;
}

Matrix Network::Forward(const Floats& weights, Codes codes, uint64_t noise) {
  const size_t records = codes.rows;
  RunSpiking(weights, codes, noise);
  ConstMatrix summary = rates_.Top(records);
  if (transformer_) {
    Transformer& t = *transformer_;
    const Matrix tokens = t.tokens.Top(records * t.tokens_per_record);
    t.rcca.Forward(weights, summary, tokens);
    if (t.self_attention) t.self_attention->Forward(weights, tokens);
    t.feed_forward.Forward(weights, tokens, t.pooled.Top(records));
    summary = t.pooled.Top(records);
  }
  head_.Forward(weights, head_norm_.Forward(weights, summary), logits_.Top(records));
  if (bypass_) bypass_->AddForward(weights, rates_.Top(records), logits_.Top(records));
  return logits_.Top(records);
}

void Network::Backward(const Backprop& backprop, ConstMatrix d_logits, float penalty_scale) {
  const size_t records = d_logits.rows;
  head_.Backward(backprop, head_norm_.Output(records), d_logits,
                 head_norm_.OutputGradient(records));
  head_norm_.Backward(backprop, (transformer_ ? transformer_->pooled : d_rates_).Zeros(records));
  if (transformer_) {
    Transformer& t = *transformer_;
    const Matrix d_tokens = t.tokens.Top(records * t.tokens_per_record);
    t.feed_forward.Backward(backprop, t.pooled.Top(records), d_tokens);
    if (t.self_attention) t.self_attention->Backward(backprop, d_tokens);
    t.rcca.Backward(backprop, rates_.Top(records), d_tokens, d_rates_.Top(records));
  }
  if (bypass_) {
    bypass_->Backward(backprop, rates_.Top(records), d_logits, d_bypassed_.Top(records));
    for (size_t i = 0; i < records; ++i)
      AddRowSum(1, d_bypassed_.Rows(i, 1), d_rates_.Rows(i, 1)[0]);
  }
  SpikingBackward(backprop, d_rates_.Top(records), penalty_scale);
}

void Network::AddCoactivity(size_t records, Floats& sums) {
  std::span<const Events> inputs = std::span(input_spikes_).first(records);
  for (SpikingLayer& layer : spiking_) {
    layer.AddCoactivity(inputs, sums);
    inputs = layer.AllSpikes(records);
  }
  if (transformer_) {
    Transformer& t = *transformer_;
    t.rcca.AddCoactivity(rates_.Top(records), sums);
    if (t.self_attention) {
      t.self_attention->AddCoactivity(t.tokens.Top(records * t.tokens_per_record), sums);
    }
    t.feed_forward.AddCoactivity(t.pooled.Top(records), sums);
  }
  head_.AddCoactivity(head_norm_.Output(records), logits_.Top(records), sums);
  if (bypass_) bypass_->AddCoactivity(rates_.Top(records), logits_.Top(records), sums);
}

void Network::RunSpiking(const Floats& weights, Codes codes, uint64_t noise) {
  const Matrix rates = rates_.Zeros(codes.rows);
  for (size_t record = 0; record < codes.rows; ++record) {
    Events& input = input_spikes_[input_spikes_.size() > 1 ? record : 0];
    encoder_.Fire(codes[record], noise, fired_);
    fired_.ToEvents(input);
    const Events* spikes = &input;
    for (SpikingLayer& layer : spiking_) {
      layer.Forward(weights, record, *spikes);
      spikes = &layer.spikes(record);
    }
    const float share = 1 / static_cast<float>(input.steps());
    for (const uint32_t neuron : spikes->All()) rates[record][neuron] += share;  // Eq. 7
  }
}

void Network::SpikingBackward(const Backprop& backprop, ConstMatrix d_rates, float penalty_scale) {
  const size_t records = d_rates.rows;
  const size_t steps = input_spikes_.front().steps();
  for (SpikingLayer& layer : spiking_) {
    const auto chances = static_cast<double>(steps * layer.neurons());
    for (size_t record = 0; record < records; ++record) {
      // The penalty is rate_penalty * relu(mean rate - rate_target)^2.
      const double rate = static_cast<double>(layer.spikes(record).All().size()) / chances;
      const double slope = 2 * training_.rate_penalty * std::max(0.0, rate - training_.rate_target);
      const Matrix d_spikes = layer.SpikeGradient(records).Rows(record * steps, steps);
      Fill(d_spikes.Rows(0, 1), penalty_scale * static_cast<float>(slope / chances));
      if (&layer == &spiking_.back()) {
        AddRowSum(1 / static_cast<float>(steps), d_rates.Rows(record, 1), d_spikes[0]);
      }
      Broadcast(1, d_spikes[0], d_spikes.Rows(1, steps - 1));
    }
  }
  for (size_t layer = spiking_.size() - 1; layer > 0; --layer) {
    SpikingLayer& below = spiking_[layer - 1];
    spiking_[layer].Backward(backprop, below.AllSpikes(records), below.SpikeGradient(records));
  }
  spiking_.front().Backward(backprop, std::span(input_spikes_).first(records), {});
}

}  // namespace neuropulse
