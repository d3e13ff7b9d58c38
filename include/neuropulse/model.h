#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "neuropulse/input.h"
#include "neuropulse/output.h"
#include "neuropulse/settings.h"

namespace neuropulse {

struct TrainingSummary {
  uint64_t seed = 0;
  std::vector<size_t> class_rows;  // With the validation rows.
  size_t validation_rows = 0;
  size_t rounds = 0;
  size_t records_seen = 0;  // With repeats.
  double validation_accuracy = 0;
  double validation_macro_f1 = 0;
};

struct ModelInfo {
  int format_version = 0;
  Settings settings;
  std::vector<ColumnUse> columns;    // The features, then the label.
  std::vector<std::string> classes;  // Benign first.
  size_t input_neurons = 0;
  size_t parameters = 0;
  TrainingSummary training;
};

struct ModelData;

// A trained model. It never changes, copies share it, and any number of threads may use it at once.
class Model {
 public:
  explicit Model(std::shared_ptr<const ModelData> data);

  // Throws Error for a file that is cut, altered, newer or not a model.
  static Model Load(const std::string& path);

  // Writes and commits the file.
  void Save(OutputFile& file) const;

  ModelInfo Info() const;

  const ModelData& data() const { return *data_; }  // For the library's own use.

 private:
  std::shared_ptr<const ModelData> data_;
};

}  // namespace neuropulse
