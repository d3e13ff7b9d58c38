#pragma once

#include <cstddef>
#include <cstdint>

namespace neuropulse {

// The bytes that some tables, of all sensors, may take together.
struct MemoryBudget {
  size_t limit = SIZE_MAX;
  size_t used = 0;
};

}  // namespace neuropulse
