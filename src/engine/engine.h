#pragma once

#include <span>
#include <vector>

#include "model/model_data.h"
#include "neuropulse/detect.h"

namespace neuropulse {

// Inference on one thread. It takes all its memory when it is made. A record's verdict is the same
// whatever records come with it.
class Engine {
 public:
  // `model` must outlive the engine.
  explicit Engine(const ModelData& model);

  // records: [any number, features]
  void Score(ConstMatrix records, std::span<Verdict> verdicts);

  void Score(Codes records, std::span<Verdict> verdicts);

  // Spikes for each neuron and step so far: of the encoder, then of each spiking layer.
  std::vector<double> FiringRates() const;

 private:
  const ModelData& model_;
  size_t tile_;
  Network network_;
  BenignProfile::Scratch profile_scratch_;
  std::vector<Code> codes_;
  size_t scored_ = 0;
};

Evidence Weigh(std::span<const float> logits, float distance);

}  // namespace neuropulse
