#include "snn/inference/engine.h"

#include <algorithm>
#include <cmath>

#include "snn/inference/integer_network.h"

namespace neuropulse {

Engine::Engine(const ModelData& model, EngineKind kind)
    : model_(model),
      tile_(Network::TileSize(model.settings)),
      profile_scratch_(model.profile),
      codes_(tile_ * model.encoder.features()),
      logits_(tile_, model.schema.classes.size()) {
  if (kind == EngineKind::kFloat) {
    floats_ = std::make_unique<Network>(model.MakeNetwork({.records = tile_}));
  } else {
    integer_ = std::make_unique<IntegerNetwork>(
        model, kind == EngineKind::kFast ? model.exits : std::span<const Exit>());
  }
}

Engine::~Engine() = default;

void Engine::Score(ConstMatrix records, std::span<Verdict> verdicts, Matrix logits) {
  for (size_t first = 0; first < records.rows; first += tile_) {
    const size_t count = std::min(tile_, records.rows - first);
    const MatrixView<Code> codes{codes_.data(), count, records.cols, records.cols};
    for (size_t i = 0; i < count; ++i) model_.encoder.Encode(records[first + i], codes[i]);
    Judge(codes, verdicts.subspan(first),
          logits.rows > 0 ? logits.Rows(first, count) : logits_.Top(count));
  }
}

void Engine::Score(Codes records, std::span<Verdict> verdicts) {
  for (size_t first = 0; first < records.rows; first += tile_) {
    const size_t count = std::min(tile_, records.rows - first);
    Judge(records.Rows(first, count), verdicts.subspan(first), logits_.Top(count));
  }
}

void Engine::Logits(Codes records, Matrix logits) {
  for (size_t first = 0; floats_ && first < records.rows; first += tile_) {
    const size_t count = std::min(tile_, records.rows - first);
    Copy(floats_->Forward(model_.weights, records.Rows(first, count)), logits.Rows(first, count));
  }
  for (size_t i = 0; integer_ && i < records.rows; ++i) {
    std::ranges::copy(integer_->Run(records[i], laps_), logits[i].begin());
    if (workload_ != nullptr) integer_->Count(*workload_);
  }
}

// For at most one tile.
void Engine::Judge(Codes records, std::span<Verdict> verdicts, Matrix logits) {
  Logits(records, logits);
  const size_t module = Modules(model_.settings.spiking.layers.size()).alerts;
  for (size_t i = 0; i < records.rows; ++i) {
    verdicts[i] = model_.alert_rule.Judge(
        Weigh(logits[i], model_.profile.Distance(records[i], profile_scratch_)));
    if (workload_ != nullptr && integer_) CountAlerts(workload_->modules[module].operations);
  }
  EndLap(laps_, module);
}

// For the last distance from the benign profile.
void Engine::CountAlerts(Operations& operations) const {
  const size_t prototypes = model_.profile.prototypes().size();
  operations += {.effective_acs = static_cast<double>(prototypes * profile_scratch_.added),
                 .dense = static_cast<double>(prototypes * model_.profile.bins().size())};
}

Evidence Weigh(std::span<const float> logits, float distance) {
  static_assert(kBenign == 0);
  const std::span<const float> attacks = logits.subspan(1);
  const auto top = std::ranges::max_element(attacks);
  float sum = 0;
  for (const float logit : attacks) sum += std::exp(std::max(logit - *top, -60.0F));
  return {.class_id = static_cast<uint16_t>(std::ranges::max_element(logits) - logits.begin()),
          .attack_log_odds = *top + std::log(sum) - logits[kBenign],
          .distance = distance};
}

}  // namespace neuropulse
