// The model file. docs/model-file.md gives its format.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "io/safetensors.h"
#include "snn/model/model_data.h"

namespace neuropulse {

inline constexpr int kFormatVersion = 5;
// A file with one network keeps the version before, so that older releases go on reading it.
inline constexpr int kOneNetworkVersion = 4;

// One network, without what makes it a file. FromTensors throws for one that is damaged.
Safetensors ToTensors(const ModelData& model);
ModelData FromTensors(const Safetensors& file);

// The layers above may keep more in a model's file. These add and read that.
using MoreTensors = std::function<void(Safetensors& file)>;

std::string SerializeModel(const ModelData& model, const MoreTensors& add = {});

// Sets the checksum in a model file's bytes. Throws Error if they have no place for one.
void WriteChecksum(std::string& bytes);

// Throws Error for anything but a whole model in a known format. `name` names the file in errors.
// The caller checks the kind of input, and sets the alert policy that goes with it.
ModelData ParseModel(std::string_view bytes, std::string_view name, const MoreTensors& read = {});

ModelData ReadModel(const std::string& path, const MoreTensors& read = {});

}  // namespace neuropulse
