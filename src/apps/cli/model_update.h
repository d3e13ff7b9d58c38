#pragma once

#include <optional>
#include <string>

#include "io/output_file.h"
#include "neuropulse/input.h"
#include "neuropulse/model.h"

namespace neuropulse::cli {

inline constexpr const char* kStartOfUpdate = "the output if it exists, or the built-in model";

// The model that `learn` or `calibrate` starts from, and the file that gets the result. Updates of
// one file take turns, and none replaces anything but a model whose lessons it keeps.
class ModelUpdate {
 public:
  // With an empty `model`, it starts from the output if that exists, and else from the built-in
  // one.
  ModelUpdate(const std::string& model, const std::string& output, const Input& input);

  const Model& start() const { return start_; }
  const OutputFile& output() const { return output_; }

  void Save(const Model& model);

 private:
  std::optional<Model> LockAndLoadOutput();

  std::string name_;
  OutputFile output_;
  std::optional<Model> replaced_;
  Model start_;
};

}  // namespace neuropulse::cli
