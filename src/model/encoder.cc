#include "model/encoder.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/random.h"
#include "kernels/firing.h"

namespace neuropulse {
namespace {

constexpr double kFieldWidth = 0.6;  // Sigma, in spacings of the centres.

// Eq. 2, with r_max dt = 1.
uint16_t SpikeChance(double intensity) {
  return static_cast<uint16_t>(std::lround(-std::expm1(-intensity) * kFullRate));
}

// Steps of the golden ratio spread a population's spikes evenly over time. A neuron's phase does
// not depend on the size of any population.
uint16_t Phase(size_t feature, size_t neuron) {
  return static_cast<uint16_t>(feature * 27146 + (neuron + 1) * 40503);
}

void TuningCurve(Code code, std::span<uint16_t> rates) {
  const size_t fields = rates.size() - 2;
  const double position = std::clamp((code - kFirstInside) / (kInsideLevels - 1.0), 0.0, 1.0);
  for (size_t k = 0; k < fields; ++k) {
    const double sigmas =
        (position * static_cast<double>(fields - 1) - static_cast<double>(k)) / kFieldWidth;
    rates[k] = SpikeChance(std::exp(-sigmas * sigmas / 2));  // Eq. 1
  }
  // Even the first level outside gives a few spikes.
  const auto outside = [](int level) { return SpikeChance(0.25 + 0.75 * level / kOutsideLevels); };
  if (code < kFirstInside) rates[fields] = outside(kFirstInside - code);
  if (code >= kFirstAbove) rates[fields + 1] = outside(code - kFirstAbove + 1);
}

}  // namespace

Encoder::Encoder(const Settings::Encoder& settings, std::span<const Feature> features,
                 std::vector<Scale> scales)
    : settings_(settings),
      scales_(std::move(scales)),
      tuning_(kNumberCodes * NumberNeurons()),
      peak_(SpikeChance(1)) {
  for (const Feature& feature : features) {
    const size_t first = phases_.size();
    const size_t size = feature.categorical ? 1 + feature.categories.size() : NumberNeurons();
    for (size_t i = 0; i < size; ++i) phases_.push_back(Phase(populations_.size(), i));
    populations_.push_back({first, feature.categorical});
  }
  for (Code code = kMissingCode + 1; code < kNumberCodes; ++code) {
    TuningCurve(code, std::span(tuning_).subspan(code * NumberNeurons(), NumberNeurons()));
  }
}

Encoder Encoder::Fit(const Settings::Encoder& settings, const Dataset& data,
                     std::span<const uint32_t> rows, ThreadPool& pool) {
  std::vector<Scale> scales(data.columns.size());
  pool.ForEach(scales.size(), [&](size_t feature) {
    if (data.schema.features[feature].categorical) return;
    std::vector<float> values(rows.size());
    std::ranges::transform(rows, values.begin(),
                           [&](uint32_t row) { return data.columns[feature][row]; });
    scales[feature] = Scale::Fit(std::move(values));
  });
  return {settings, data.schema.features, std::move(scales)};
}

std::vector<size_t> Encoder::ReserveNeurons() const {
  std::vector<size_t> reserve;
  for (const auto [first, categorical] : populations_) {
    if (categorical) {
      reserve.push_back(first);
    } else {
      reserve.insert(reserve.end(), {first + settings_.neurons, first + settings_.neurons + 1});
    }
  }
  return reserve;
}

Code Encoder::Encode(size_t feature, float value) const {
  if (!populations_[feature].categorical) return scales_[feature].Encode(value);
  if (std::isnan(value)) return kMissingCode;
  return value <= kOtherCategory ? kOtherCode : kFirstCategory + static_cast<Code>(value);
}

void Encoder::Encode(std::span<const float> record, std::span<Code> codes) const {
  for (size_t feature = 0; feature < codes.size(); ++feature) {
    codes[feature] = Encode(feature, record[feature]);
  }
}

void Encoder::Rates(std::span<const Code> codes, std::span<uint16_t> rates) const {
  std::ranges::fill(rates, 0);
  for (size_t feature = 0; feature < codes.size(); ++feature) {
    const auto [first, categorical] = populations_[feature];
    const Code code = codes[feature];
    if (!categorical) {
      std::copy_n(&tuning_[code * NumberNeurons()], NumberNeurons(), &rates[first]);
    } else if (code != kMissingCode) {
      rates[first + code - kOtherCode] = peak_;
    }
  }
}

Encoder::Scratch::Scratch(size_t neurons) : rates(neurons), work(PulseScratchSize(neurons)) {}

void Encoder::Fire(std::span<const Code> codes, uint64_t noise, Scratch& scratch,
                   Events& spikes) const {
  Rates(codes, scratch.rates);
  if (!settings_.poisson) {
    RegularPulses(scratch.rates, phases_, scratch.work, spikes);
    return;
  }
  Random random(noise);
  for (const Code code : codes) random.Mix(code);
  size_t active = 0;
  for (uint32_t neuron = 0; neuron < neurons(); ++neuron) {
    if (scratch.rates[neuron] > 0) scratch.work[active++] = neuron;
  }
  for (size_t t = 0; t < spikes.steps(); ++t) {
    uint32_t* fired = spikes.Open(t);
    size_t count = 0;
    for (const uint32_t neuron : std::span(scratch.work).first(active)) {
      fired[count] = neuron;
      count += random.Below(kFullRate) < scratch.rates[neuron] ? 1 : 0;
    }
    spikes.Close(t, count);
  }
}

}  // namespace neuropulse
