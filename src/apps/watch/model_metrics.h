#pragma once

#include <array>
#include <span>

#include "snn/inference/engine.h"
#include "telemetry/metrics.h"

namespace neuropulse {

// Counts one model's records, and estimates their energy and the drift of their scores.
class ModelMetrics {
 public:
  // `model` and `status` must outlive it.
  ModelMetrics(const ModelData& model, Hardware hardware, Status& status);

  // Goes on with the energy, and with the drift if the model is the same.
  void Continue(const ModelMetrics& before);

  void Add(std::span<const float> record, const Verdict& verdict);
  void Publish();

 private:
  // Scores up to 1/16, 1/8, 1/4, 1/2 and all of the threshold, and those above it.
  using Bands = std::array<double, 6>;

  size_t BandOf(float score) const;
  double TotalJoules() const;

  float threshold_;
  Hardware hardware_;
  Status& status_;
  Engine engine_;
  Workload sample_;
  double joules_before_ = 0;
  size_t records_ = 0;
  Bands remembered_{};
  Bands recent_{};
};

}  // namespace neuropulse
