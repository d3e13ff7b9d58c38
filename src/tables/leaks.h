// Finds copies of the label by their content.
#pragma once

#include <cstdint>
#include <deque>

#include "base/records.h"

namespace neuropulse {

enum class Leak : uint8_t {
  kNone,
  kSuspected,  // A few values split benign rows from attacks exactly. A true feature might too.
  kCertain,    // And the column's name or values speak of classes.
};

// `data` has its classes and labels.
Leak FindLeak(const Feature& feature, const std::deque<float>& values, const Dataset& data);

}  // namespace neuropulse
