#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

#include "neuropulse/input.h"
#include "neuropulse/model.h"
#include "neuropulse/settings.h"

namespace neuropulse {

struct Round {
  size_t number = 0;           // From 1.
  double training_loss = 0;    // Cross-entropy.
  double validation_loss = 0;  // The Brier score.
  double validation_accuracy = 0;
};

struct TrainOptions {
  // The files are labelled flow logs, not tables. Then start the settings from TrafficPreset.
  bool is_traffic = false;
  std::vector<std::string> private_files;  // More such logs, of which the model keeps no row.
  ColumnOptions columns;                   // For tables.
  Settings settings;
  uint64_t seed = 1;
  size_t threads = 0;  // 0 is all cores.

  // Each may be empty.
  std::function<void(const InputSummary&)> on_input;
  std::function<void(const Round&)> on_round;
  ProgressCallback progress;
};

// The same input, options and CPU give the same model. Throws Error for bad input or settings.
Model Train(const Input& input, const TrainOptions& options = {});

}  // namespace neuropulse
