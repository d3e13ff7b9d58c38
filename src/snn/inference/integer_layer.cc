#include "snn/inference/integer_layer.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "snn/kernels/int8.h"

namespace neuropulse {
namespace {

constexpr float kShortPeak = 32767;
// A neuron with tiny weights still needs room for voltages of a few times its threshold.
constexpr float kHighestThreshold = 4096;

int16_t Rounded(float value, float peak) {
  return static_cast<int16_t>(std::lrint(std::clamp(value, -peak, peak)));
}

// The weights into each neuron, and the most that they can add up to in one step.
struct Reach {
  explicit Reach(size_t neurons) : largest(neurons), sum(neurons) {}

  void Add(ConstMatrix weights, size_t most_spikes) {
    std::vector<float> own_largest(weights.cols);
    std::vector<float> own_sum(weights.cols);
    for (size_t row = 0; row < weights.rows; ++row) {
      for (size_t i = 0; i < weights.cols; ++i) {
        own_largest[i] = std::max(own_largest[i], std::abs(weights[row][i]));
        own_sum[i] += std::abs(weights[row][i]);
      }
    }
    for (size_t i = 0; i < weights.cols; ++i) {
      largest[i] = std::max(largest[i], own_largest[i]);
      sum[i] += std::min(own_sum[i], own_largest[i] * static_cast<float>(most_spikes));
    }
    spikes += static_cast<float>(std::min(most_spikes, weights.rows));
  }

  // Rounding can add half a unit to each weight of a sum.
  float Threshold(size_t i) const {
    const float fitting = std::min(kInt8Peak / largest[i], (kShortPeak - spikes / 2) / sum[i]);
    return std::clamp(std::floor(fitting), 1.0F, kHighestThreshold);
  }

  std::vector<float> largest;
  std::vector<float> sum;
  float spikes = 0;
};

std::vector<SynapseRow> RoundRows(ConstMatrix weights, std::span<const NeuronBlock> blocks) {
  std::vector<SynapseRow> rows;
  rows.reserve(blocks.size() * weights.rows);
  for (size_t block = 0; block < blocks.size(); ++block) {
    const size_t first = block * kBlockNeurons;
    for (size_t row = 0; row < weights.rows; ++row) {
      BlockValues rounded{};
      for (size_t i = 0; i < std::min(kBlockNeurons, weights.cols - first); ++i) {
        rounded[i] = Rounded(
            weights[row][first + i] * static_cast<float>(blocks[block].threshold[i]), kInt8Peak);
      }
      rows.emplace_back(rounded);
    }
  }
  return rows;
}

std::vector<uint32_t> FanOut(std::span<const SynapseRow> rows, size_t blocks) {
  std::vector<uint32_t> fan_out(rows.size() / blocks);
  for (size_t row = 0; row < rows.size(); ++row)
    fan_out[row % fan_out.size()] += rows[row].FanOut();
  return fan_out;
}

}  // namespace

IntegerNeurons RoundLayer(const ModelData& model, const Layout& layout, size_t index) {
  const auto weights = [&](std::string_view part) {
    return layout.Find(fmt::format("spiking.{}.{}", index, part)).In(model.weights);
  };
  const ConstMatrix input = weights("input");
  const ConstMatrix recurrent =
      model.settings.spiking.recurrent ? weights("recurrent") : ConstMatrix();
  const std::span<const float> bias = weights("bias")[0];
  Reach reach(input.cols);
  reach.Add(input, index == 0 ? model.encoder.features() * InputSpikes::kSlots : input.rows);
  reach.Add(recurrent, recurrent.rows);

  const NeuronConstants constants = ConstantsOf(model.settings);
  IntegerNeurons neurons{.leak = Rounded(constants.leak * 32768, kShortPeak),
                         .rise_keep = Rounded(constants.threshold_keep * 32768, kShortPeak)};
  neurons.blocks.resize(RoundUp(input.cols, kBlockNeurons) / kBlockNeurons);
  for (size_t i = 0; i < input.cols; ++i) {
    NeuronBlock& block = neurons.blocks[i / kBlockNeurons];
    const float threshold = reach.Threshold(i);
    block.threshold[i % kBlockNeurons] = Rounded(threshold, kShortPeak);
    block.bias[i % kBlockNeurons] = Rounded(bias[i] * threshold, kShortPeak);
    block.jump[i % kBlockNeurons] = Rounded(constants.threshold_jump * threshold, kShortPeak);
  }
  neurons.input = RoundRows(input, neurons.blocks);
  neurons.recurrent = RoundRows(recurrent, neurons.blocks);
  return neurons;
}

IntegerLayer::IntegerLayer(const ModelData& model, const Layout& layout, size_t index)
    : size_(model.settings.spiking.layers[index]),
      neurons_(RoundLayer(model, layout, index)),
      state_(model.settings.encoder.steps, size_),
      input_fan_out_(FanOut(neurons_.input, neurons_.blocks.size())),
      recurrent_fan_out_(FanOut(neurons_.recurrent, neurons_.blocks.size())) {}

Operations IntegerLayer::Count(const SpikeBits& input, std::span<const uint32_t> rows,
                               size_t steps) const {
  size_t additions = 0;
  size_t fired = 0;
  for (size_t t = 0; t < steps; ++t) {
    input.ForEach(t, [&](size_t i) { additions += input_fan_out_[rows.empty() ? i : rows[i]]; });
    fired += spikes().Count(t);
    if (t == 0 || recurrent_fan_out_.empty()) continue;
    spikes().ForEach(t - 1, [&](size_t i) { additions += recurrent_fan_out_[i]; });
  }
  const size_t rows_in_all =
      steps * input_fan_out_.size() + (steps - 1) * recurrent_fan_out_.size();
  return {.spikes = static_cast<double>(fired),
          .neuron_updates = static_cast<double>(steps * size_),
          .effective_acs = static_cast<double>(additions),
          .dense = static_cast<double>(rows_in_all * size_)};
}

}  // namespace neuropulse
