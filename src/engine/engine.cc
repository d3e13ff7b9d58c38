#include "engine/engine.h"

#include <algorithm>
#include <cmath>

namespace neuropulse {

Engine::Engine(const ModelData& model)
    : model_(model),
      tile_(Network::TileSize(model.settings)),
      network_(model.MakeNetwork({.records = tile_})),
      profile_scratch_(model.profile),
      codes_(tile_ * model.encoder.features()) {}

void Engine::Score(ConstMatrix records, std::span<Verdict> verdicts) {
  for (size_t first = 0; first < records.rows; first += tile_) {
    const size_t count = std::min(tile_, records.rows - first);
    const MatrixView<Code> codes{codes_.data(), count, records.cols, records.cols};
    for (size_t i = 0; i < count; ++i) model_.encoder.Encode(records[first + i], codes[i]);
    Score(codes, verdicts.subspan(first));
  }
}

void Engine::Score(Codes records, std::span<Verdict> verdicts) {
  for (size_t first = 0; first < records.rows; first += tile_) {
    const Codes codes = records.Rows(first, std::min(tile_, records.rows - first));
    const Matrix logits = network_.Forward(model_.weights, codes);
    for (size_t i = 0; i < codes.rows; ++i) {
      verdicts[first + i] = model_.alert_rule.Judge(
          Weigh(logits[i], model_.profile.Distance(codes[i], profile_scratch_)));
    }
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

Evidence Weigh(std::span<const float> logits, float distance) {
  static_assert(kBenign == 0);
  const std::span<const float> attacks = logits.subspan(1);
  const auto top = std::ranges::max_element(attacks);
  float sum = 0;
  for (const float logit : attacks) sum += std::exp(std::max(logit - *top, -60.0F));
  return {.class_id = static_cast<uint16_t>(std::ranges::max_element(logits) - logits.begin()),
          .suspicion = *top + std::log(sum) - logits[kBenign],
          .distance = distance};
}

}  // namespace neuropulse
