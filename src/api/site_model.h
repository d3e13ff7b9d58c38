#pragma once

#include <string>

#include "neuropulse/model.h"

namespace neuropulse {

// The model of a store's `file`, which is empty before the first lesson. Throws Error.
inline Model SiteModelOf(const std::string& file, const std::string& store) {
  return file.empty() ? Model::BuiltIn() : Model::Parse(file, store);
}

}  // namespace neuropulse
