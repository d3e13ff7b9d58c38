// The population encoder, Eq. 1-2: record -> codes -> spikes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "base/records.h"
#include "base/thread_pool.h"
#include "kernels/events.h"
#include "kernels/matrix.h"
#include "model/scale.h"
#include "neuropulse/settings.h"

namespace neuropulse {

using Codes = MatrixView<const Code>;  // [records, features]

// Category i has the code kFirstCategory + i, so more can be added without changing old codes.
inline constexpr Code kOtherCode = 1;
inline constexpr Code kFirstCategory = 2;

// Every code of the feature is under this.
inline size_t CodeCount(const Feature& feature) {
  return feature.categorical ? kFirstCategory + feature.categories.size() : kNumberCodes;
}

// A number has `neurons` receptive fields, then one neuron for values below the fitted range and
// one for values above it. A categorical feature has an "other" neuron, then one for each category.
class Encoder {
 public:
  // One scale for each feature. Those of categorical features are not used.
  Encoder(const Settings::Encoder& settings, std::span<const Feature> features,
          std::vector<Scale> scales);

  static Encoder Fit(const Settings::Encoder& settings, const Dataset& data,
                     std::span<const uint32_t> rows, ThreadPool& pool);

  size_t features() const { return scales_.size(); }
  size_t neurons() const { return phases_.size(); }
  const std::vector<Scale>& scales() const { return scales_; }

  size_t FirstNeuron(size_t feature) const { return populations_[feature].first; }
  size_t Neurons(size_t feature) const {
    return (feature + 1 < features() ? FirstNeuron(feature + 1) : neurons()) - FirstNeuron(feature);
  }

  // The neurons that only unseen categories and values outside the range make fire.
  std::vector<size_t> ReserveNeurons() const;

  Code Encode(size_t feature, float value) const;
  void Encode(std::span<const float> record, std::span<Code> codes) const;

  // Each neuron's chance of a spike in one step, as a fraction of kFullRate.
  void Rates(std::span<const Code> codes, std::span<uint16_t> rates) const;

  struct Scratch {
    explicit Scratch(size_t neurons);
    std::vector<uint16_t> rates;
    std::vector<uint32_t> work;
  };

  // Poisson spikes are a function of the codes and `noise`, which is 0 outside training.
  void Fire(std::span<const Code> codes, uint64_t noise, Scratch& scratch, Events& spikes) const;

 private:
  struct Population {
    size_t first;
    bool categorical;
  };

  size_t NumberNeurons() const { return settings_.neurons + 2; }

  Settings::Encoder settings_;
  std::vector<Scale> scales_;
  std::vector<Population> populations_;
  std::vector<uint16_t> phases_;  // [neurons]
  std::vector<uint16_t> tuning_;  // [kNumberCodes, NumberNeurons()]
  uint16_t peak_;
};

}  // namespace neuropulse
