#include "snn/inference/integer_network.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "snn/kernels/rowwise.h"
#include "snn/model/settings.h"

namespace neuropulse {
namespace {

// In a fixed order, which Normalize does not keep across CPUs.
void NormalizeInOrder(const NormWeights& norm, std::span<float> x) {
  const auto size = static_cast<float>(x.size());
  const float mean = std::accumulate(x.begin(), x.end(), 0.0F) / size;
  for (float& value : x) value -= mean;
  const float variance = std::inner_product(x.begin(), x.end(), x.begin(), 0.0F) / size;
  const float factor = 1 / std::sqrt(variance + kVarianceFloor);
  for (size_t i = 0; i < x.size(); ++i) x[i] = x[i] * factor * norm.gain[i] + norm.shift[i];
}

}  // namespace

float Lead(std::span<const float> logits) {
  float first = std::numeric_limits<float>::lowest();
  float second = first;
  for (const float logit : logits) {
    second = std::max(second, std::min(first, logit));
    first = std::max(first, logit);
  }
  return first - second;
}

IntegerNetwork::IntegerNetwork(const ModelData& model, std::span<const Exit> exits)
    : IntegerNetwork(model, exits, model.MakeNetwork().layout()) {}

IntegerNetwork::IntegerNetwork(const ModelData& model, std::span<const Exit> exits,
                               const Layout& layout)
    : encoder_(model.encoder),
      modules_(model.settings.spiking.layers.size()),
      input_(model.encoder.features(), model.settings.encoder.steps),
      head_norm_(model, layout, "head.norm"),
      head_(layout.Find("head.weight").In(model.weights),
            layout.Find("head.bias").Vector(model.weights)),
      summary_(RoundUp(head_norm_.gain.size(), kTile)) {
  for (size_t i = 0; i < model.settings.spiking.layers.size(); ++i)
    layers_.emplace_back(model, layout, i);
  for (const Exit& exit : exits) {
    if (exit.margin < Exit::kNeverSure)
      exits_.push_back({exit.steps, exit.margin, {exit.Weights(), exit.bias}});
  }
  if (!model.settings.ablation.snn_only) transformer_.emplace(model, layout);
  if (HasBypass(model.settings))
    bypass_.emplace(layout.Find("bypass.weight").In(model.weights), std::span<const float>());
}

std::span<const float> IntegerNetwork::Run(std::span<const Code> codes, Laps* laps) {
  encoder_.Fire(codes, 0, input_);
  EndLap(laps, modules_.encoder);
  steps_run_ = 0;
  for (exits_passed_ = 0; exits_passed_ < exits_.size(); ++exits_passed_) {
    ReadOut& exit = exits_[exits_passed_];
    RunUntil(exit.steps, laps);
    const std::span<const float> logits = exit.layer.Run(layers_.back().counts(), 1);
    const bool is_sure = Lead(logits) > exit.margin;
    EndLap(laps, modules_.exits);
    if (is_sure) return logits;
  }
  RunUntil(input_.bits.steps(), laps);
  return Finish(laps);
}

void IntegerNetwork::RunUntil(size_t steps, Laps* laps) {
  if (steps == steps_run_) return;
  layers_[0].Run(input_.bits, input_.neurons, steps_run_, steps);
  EndLap(laps, modules_.first_layer);
  for (size_t i = 1; i < layers_.size(); ++i) {
    layers_[i].Run(spikes(i - 1), {}, steps_run_, steps);
    EndLap(laps, modules_.first_layer + i);
  }
  steps_run_ = steps;
}

std::span<const float> IntegerNetwork::Finish(Laps* laps) {
  const std::span<const int16_t> counts = layers_.back().counts();
  const std::span<float> summary = std::span(summary_).first(head_norm_.gain.size());
  const float rate_of_one = 1 / static_cast<float>(steps_run_);
  if (transformer_) {
    transformer_->Run(counts, summary_, laps);
  } else {
    for (size_t i = 0; i < summary.size(); ++i)
      summary[i] = static_cast<float>(counts[i]) * rate_of_one;
  }
  NormalizeInOrder(head_norm_, summary);
  const std::span<float> logits = head_.Run(summary_);
  if (bypass_)
    std::ranges::transform(logits, bypass_->Run(counts, rate_of_one), logits.begin(), std::plus());
  EndLap(laps, modules_.head);
  return logits;
}

void IntegerNetwork::Count(Workload& workload) const {
  if (workload.modules.empty()) {
    for (std::string& name : modules_.Names()) workload.modules.push_back({std::move(name)});
    for (const ReadOut& exit : exits_) workload.exits.push_back({exit.steps});
  }
  const auto of = [&](size_t module) -> Operations& { return workload.modules[module].operations; };
  ++workload.records;

  // The encoder has run all steps, whatever came after.
  const size_t driven = input_.rates.size() - std::ranges::count(input_.rates, 0);
  for (size_t t = 0; t < input_.bits.steps(); ++t) {
    of(modules_.encoder) += {.spikes = static_cast<double>(input_.bits.Count(t)),
                             .neuron_updates = static_cast<double>(driven)};
  }
  of(modules_.first_layer) += layers_[0].Count(input_.bits, input_.neurons, steps_run_);
  for (size_t i = 1; i < layers_.size(); ++i)
    of(modules_.first_layer + i) += layers_[i].Count(spikes(i - 1), {}, steps_run_);
  for (size_t i = 0; i < std::min(exits_passed_ + 1, exits_.size()); ++i)
    of(modules_.exits) += exits_[i].layer.Count();
  if (exits_passed_ < exits_.size()) {
    ++workload.exits[exits_passed_].records;
    return;
  }
  if (transformer_) transformer_->Count(workload);
  of(modules_.head) += head_.Count();
  if (bypass_) of(modules_.head) += bypass_->Count();
}

}  // namespace neuropulse
