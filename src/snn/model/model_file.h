// The model file. docs/model-file.md gives its format.
#pragma once

#include <string>
#include <string_view>

#include "snn/model/model_data.h"

namespace neuropulse {

inline constexpr int kFormatVersion = 4;

std::string SerializeModel(const ModelData& model);

// Sets the checksum in a model file's bytes. Throws Error if they have no place for one.
void WriteChecksum(std::string& bytes);

// Throws Error for anything but a whole model in a known format. `name` names the file in errors.
// The caller checks the kind of input, and sets the alert policy that goes with it.
ModelData ParseModel(std::string_view bytes, std::string_view name);

ModelData ReadModel(const std::string& path);

}  // namespace neuropulse
