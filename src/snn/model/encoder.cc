#include "snn/model/encoder.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <utility>

#include "base/random.h"
#include "snn/kernels/integer_firing.h"

namespace neuropulse {
namespace {

constexpr double kFieldWidth = 0.6;  // Sigma, in spacings of the centres.

// Eq. 2, with r_max dt = 1.
uint16_t SpikeChance(double intensity) {
  return static_cast<uint16_t>(std::lround(-std::expm1(-intensity) * kFullRate));
}

// Steps of the golden ratio spread a population's spikes evenly over time. A neuron's phase does
// not depend on the size of any population.
constexpr uint16_t kMemberPhase = 40503;
constexpr uint16_t kFeaturePhase = 27146;

// Returns the size of the population.
size_t MarkMembers(const Cuts& cuts, size_t fields, std::span<uint8_t> marked) {
  size_t members = fields;
  std::fill(&marked[kMissingCode + 1], &marked[kFirstInside], members++);
  std::ranges::fill(marked.subspan(kFirstAbove), members++);
  if (!cuts.empty()) {
    Code start = kFirstInside;
    for (const Code cut : cuts)
      std::fill(&marked[std::exchange(start, cut)], &marked[cut], members++);
    std::fill(&marked[start], &marked[kFirstAbove], members++);
  }

  return members;
}

}  // namespace

InputSpikes::InputSpikes(size_t features, size_t steps)
    : bits(steps, features * kSlots),
      neurons(bits.words() * kWordBits),
      rates(neurons.size()),
      phases(neurons.size()),
      members(neurons.size()) {}

void InputSpikes::ToEvents(Events& events) const {
  for (size_t t = 0; t < bits.steps(); ++t) {
    uint32_t* fired = events.Open(t);
    size_t count = 0;
    bits.ForEach(t, [&](size_t channel) { fired[count++] = neurons[channel]; });
    events.Close(t, count);
  }
}

Encoder::Tuning Encoder::NumberTuning(Code code) const {
  Tuning tuning;
  if (code == kMissingCode) return tuning;
  // Even the first level outside differs by a few spikes.
  const int outside = std::max(kFirstInside - code, code - kFirstAbove + 1);
  const double excess = outside > 0 ? 0.25 + 0.75 * outside / kOutsideLevels : 0;
  tuning.rates.back() = SpikeChance(outside > 0 ? excess : 1);
  const size_t fields = settings_.neurons;
  double place = std::clamp((code - kFirstInside) / (kInsideLevels - 1.0), 0.0, 1.0) *
                 static_cast<double>(fields - 1);
  const auto nearest = static_cast<size_t>(std::lround(place));
  if (settings_.fixed_populations) place += code < kFirstInside ? -excess : excess;
  const size_t first = std::max<size_t>(nearest, 1) - 1;
  for (size_t field = first; field < std::min(nearest + 2, fields); ++field) {
    const double sigmas = (place - static_cast<double>(field)) / kFieldWidth;
    tuning.members[field - first] = field;
    tuning.rates[field - first] = SpikeChance(std::exp(-sigmas * sigmas / 2));  // Eq. 1
  }
  return tuning;
}

// Each category in turn gets the next choice of three neurons. When those run out they come round
// again, with some of the three weaker. So a new category changes no earlier one.
void Encoder::AddCategoryTunings() {
  constexpr double kWeak = 0.3;
  std::vector<uint8_t> is_member(settings_.neurons);
  std::fill_n(is_member.begin(), std::min(InputSpikes::kSlots, is_member.size()) - 1, 1);
  tuning_.emplace_back();  // A missing value.
  for (size_t code = kOtherCode, lap = 0; code < kFirstCategory + kMaxCategories; ++code) {
    Tuning& tuning = tuning_.emplace_back();
    for (size_t member = 0, slot = 0; member < is_member.size(); ++member) {
      if (is_member[member] == 0) continue;
      tuning.members[slot] = member;
      tuning.rates[slot] = SpikeChance((lap >> slot) % 2 == 0 ? 1 : kWeak);
      ++slot;
    }
    lap += std::ranges::prev_permutation(is_member).found ? 0 : 1;
  }
}

Encoder::Encoder(const Settings::Encoder& settings, std::span<const Feature> features,
                 std::vector<Scale> scales, std::vector<Cuts> cuts)
    : settings_(settings),
      scales_(std::move(scales)),
      cuts_(std::move(cuts)),
      marked_(features.size() * kNumberCodes),
      peak_(SpikeChance(1)) {
  cuts_.resize(features.size());
  for (size_t i = 0; i < features.size(); ++i) {
    const bool categorical = features[i].categorical;
    populations_.push_back({.first = static_cast<uint32_t>(neurons_),
                            .categorical = categorical,
                            .is_tuned = !categorical || settings.fixed_populations,
                            .first_tuning = categorical ? kNumberCodes : Code{0}});
    first_neurons_.insert(first_neurons_.end(), InputSpikes::kSlots, neurons_);
    first_phases_.insert(first_phases_.end(), InputSpikes::kSlots,
                         i * kFeaturePhase + kMemberPhase);
    if (settings.fixed_populations) {
      neurons_ += settings.neurons;
    } else if (categorical) {
      neurons_ += 1 + features[i].categories.size();
    } else {
      neurons_ += MarkMembers(cuts_[i], settings.neurons,
                              std::span(marked_).subspan(i * kNumberCodes, kNumberCodes));
    }
  }
  for (Code code = 0; code < kNumberCodes; ++code) tuning_.push_back(NumberTuning(code));
  if (settings.fixed_populations) AddCategoryTunings();
}

Encoder Encoder::Fit(const Settings::Encoder& settings, const Dataset& data,
                     std::span<const uint32_t> rows, ThreadPool& pool) {
  std::vector<uint16_t> labels;
  for (const uint32_t row : rows) labels.push_back(data.labels[row]);
  std::vector<Scale> scales(data.columns.size());
  std::vector<Cuts> cuts(scales.size());
  pool.ForEach(scales.size(), [&](size_t feature) {
    if (data.schema.features[feature].categorical) return;
    std::vector<float> values(rows.size());
    std::ranges::transform(rows, values.begin(),
                           [&](uint32_t row) { return data.columns[feature][row]; });
    const Scale& scale = scales[feature] = Scale::Fit(values);
    if (settings.intervals < 2) return;
    std::vector<Code> codes(rows.size());
    std::ranges::transform(values, codes.begin(), [&](float value) { return scale.Encode(value); });
    cuts[feature] = FitCuts(codes, labels, data.schema.classes.size(), settings.intervals);
  });
  return {settings, data.schema.features, std::move(scales), std::move(cuts)};
}

std::vector<size_t> Encoder::ReserveNeurons() const {
  std::vector<size_t> reserve;
  if (settings_.fixed_populations) return reserve;
  for (const Population& population : populations_) {
    const size_t first = population.first;
    if (population.categorical) {
      reserve.push_back(first);
    } else {
      reserve.insert(reserve.end(), {first + settings_.neurons, first + settings_.neurons + 1});
    }
  }
  return reserve;
}

void Encoder::Encode(std::span<const float> record, std::span<Code> codes) const {
  for (size_t feature = 0; feature < codes.size(); ++feature) {
    codes[feature] = Encode(feature, record[feature]);
  }
}

void Encoder::LookUp(std::span<const Code> codes, InputSpikes& spikes) const {
  uint16_t* members = spikes.members.data();
  uint16_t* rates = spikes.rates.data();
  for (size_t feature = 0; feature < codes.size(); ++feature) {
    const Code code = codes[feature];
    // The slots move as one word, and no branch depends on a number's code.
    constexpr int kLast = 16 * (InputSpikes::kSlots - 1);
    uint64_t own = static_cast<Code>(code - kOtherCode);
    uint64_t chances = code != kMissingCode ? peak_ : 0;
    if (const Population& population = populations_[feature]; population.is_tuned) {
      const Tuning& tuning = tuning_[population.first_tuning + code];
      const uint64_t marked = marked_[feature * kNumberCodes + code];
      own = std::bit_cast<uint64_t>(tuning.members) | marked << kLast;
      chances = std::bit_cast<uint64_t>(tuning.rates) & ~(uint64_t{marked == 0} * 0xFFFF << kLast);
    }
    std::memcpy(members + feature * InputSpikes::kSlots, &own, sizeof(own));
    std::memcpy(rates + feature * InputSpikes::kSlots, &chances, sizeof(chances));
  }
  for (size_t i = 0; i < first_neurons_.size(); ++i) {
    spikes.neurons[i] = first_neurons_[i] + members[i];
    spikes.phases[i] = first_phases_[i] + uint32_t{members[i]} * kMemberPhase;
  }
}

void Encoder::Fire(std::span<const Code> codes, uint64_t noise, InputSpikes& spikes) const {
  LookUp(codes, spikes);
  if (!settings_.poisson) return RegularPulses(spikes.rates, spikes.phases, spikes.bits);
  Random random(noise);
  for (const Code code : codes) random.Mix(code);
  for (size_t t = 0; t < spikes.bits.steps(); ++t) {
    const std::span<uint64_t> words = spikes.bits.At(t);
    std::ranges::fill(words, 0);
    for (size_t i = 0; i < spikes.rates.size(); ++i) {
      const bool fires = spikes.rates[i] > 0 && random.Below(kFullRate) < spikes.rates[i];
      words[i / kWordBits] |= static_cast<uint64_t>(fires) << (i % kWordBits);
    }
  }
}

}  // namespace neuropulse
