#include "engine/engine.h"

#include <algorithm>
#include <numeric>

#include "model/softmax.h"

namespace neuropulse {

Engine::Engine(const ModelData& model)
    : model_(model),
      tile_(Network::TileSize(model.settings)),
      network_(model.MakeNetwork({.records = tile_})),
      codes_(tile_ * model.encoder.features()) {}

void Engine::Score(ConstMatrix records, std::span<Verdict> verdicts) {
  for (size_t first = 0; first < records.rows; first += tile_) {
    const size_t count = std::min(tile_, records.rows - first);
    const MatrixView<Code> codes{codes_.data(), count, records.cols, records.cols};
    for (size_t i = 0; i < count; ++i) model_.encoder.Encode(records[first + i], codes[i]);
    const Matrix logits = network_.Forward(model_.weights, codes);
    for (size_t i = 0; i < count; ++i) verdicts[first + i] = Decide(logits[i]);
  }
  scored_ += records.rows;
}

std::vector<double> Engine::FiringRates() const {
  std::vector<size_t> neurons = model_.settings.spiking.layers;
  neurons.insert(neurons.begin(), model_.encoder.neurons());
  std::vector<double> rates;
  for (size_t layer = 0; layer < neurons.size(); ++layer) {
    const size_t chances = scored_ * model_.settings.encoder.steps * neurons[layer];
    rates.push_back(static_cast<double>(network_.spike_counts()[layer]) /
                    static_cast<double>(std::max<size_t>(chances, 1)));
  }
  return rates;
}

Verdict Decide(std::span<float> logits) {
  const auto best = static_cast<uint16_t>(std::ranges::max_element(logits) - logits.begin());
  Softmax(logits);
  // The sum of the others keeps the small values that 1 - P(benign) would round to zero.
  const float suspicion = std::accumulate(logits.begin() + 1, logits.end(), 0.0F);
  return {.class_id = best, .alert = best != kBenign, .score = std::min(suspicion, 1.0F)};
}

}  // namespace neuropulse
