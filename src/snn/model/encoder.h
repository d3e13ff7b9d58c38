// The population encoder, Eq. 1-2: record -> codes -> spikes.
#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "base/records.h"
#include "base/thread_pool.h"
#include "neuropulse/settings.h"
#include "snn/kernels/events.h"
#include "snn/kernels/matrix.h"
#include "snn/kernels/spike_bits.h"
#include "snn/model/intervals.h"
#include "snn/model/scale.h"

namespace neuropulse {

using Codes = MatrixView<const Code>;  // [records, features]

// Category i has the code kFirstCategory + i, so more can be added without changing old codes.
inline constexpr Code kOtherCode = 1;
inline constexpr Code kFirstCategory = 2;

// Every code of the feature is under this.
inline size_t CodeCount(const Feature& feature) {
  return feature.categorical ? kFirstCategory + feature.categories.size() : kNumberCodes;
}

// The spikes of one record. A value drives at most kSlots neurons, so each feature has that many
// channels, and `neurons` says whose they are.
struct InputSpikes {
  static constexpr size_t kSlots = 4;

  InputSpikes(size_t features, size_t steps);

  void ToEvents(Events& events) const;

  SpikeBits bits;
  std::vector<uint32_t> neurons;
  std::vector<uint16_t> rates;  // The chance of a spike in one step, as a fraction of kFullRate.
  std::vector<uint16_t> phases;
  std::vector<uint16_t> members;  // The neuron within its population.
};

// A number has `neurons` receptive fields, one neuron for values below the fitted range, one for
// values above it, and one for each learned interval. A categorical feature has an "other" neuron,
// then one for each category. With `fixed_populations`, every feature has just `neurons`.
class Encoder {
 public:
  // One scale for each feature, and cuts for each or for none. Those of categorical features are
  // not used.
  Encoder(const Settings::Encoder& settings, std::span<const Feature> features,
          std::vector<Scale> scales, std::vector<Cuts> cuts = {});

  static Encoder Fit(const Settings::Encoder& settings, const Dataset& data,
                     std::span<const uint32_t> rows, ThreadPool& pool);

  size_t features() const { return scales_.size(); }
  size_t neurons() const { return neurons_; }
  const std::vector<Scale>& scales() const { return scales_; }
  const std::vector<Cuts>& cuts() const { return cuts_; }

  size_t FirstNeuron(size_t feature) const { return populations_[feature].first; }
  size_t Neurons(size_t feature) const {
    return (feature + 1 < features() ? FirstNeuron(feature + 1) : neurons()) - FirstNeuron(feature);
  }

  // The neurons that only unseen categories and values outside the range make fire.
  std::vector<size_t> ReserveNeurons() const;

  Code Encode(size_t feature, float value) const {
    if (!populations_[feature].categorical) return scales_[feature].Encode(value);
    if (std::isnan(value)) return kMissingCode;
    return value <= kOtherCategory ? kOtherCode : kFirstCategory + static_cast<Code>(value);
  }
  void Encode(std::span<const float> record, std::span<Code> codes) const;

  // Poisson spikes are a function of the codes and `noise`, which is 0 outside training.
  void Fire(std::span<const Code> codes, uint64_t noise, InputSpikes& spikes) const;

 private:
  using Slots = std::array<uint16_t, InputSpikes::kSlots>;

  struct Population {
    uint32_t first;
    bool categorical;
    bool is_tuned;  // Its codes have entries in `tuning_`, from `first_tuning` on.
    uint16_t first_tuning;
  };

  // What one code of a number does to its three nearest fields, and to the neuron that it marks.
  struct Tuning {
    Slots members{};
    Slots rates{};
  };

  Tuning NumberTuning(Code code) const;
  void AddCategoryTunings();
  void LookUp(std::span<const Code> codes, InputSpikes& spikes) const;

  Settings::Encoder settings_;
  std::vector<Scale> scales_;
  std::vector<Cuts> cuts_;
  std::vector<Population> populations_;
  size_t neurons_ = 0;
  std::vector<Tuning> tuning_;  // For each code of a number, then for each of a category.
  // [features, kNumberCodes]: the member for the range or the interval, or 0 for none.
  std::vector<uint8_t> marked_;
  std::vector<uint32_t> first_neurons_;  // These two are for each channel.
  std::vector<uint16_t> first_phases_;
  uint16_t peak_;
};

}  // namespace neuropulse
