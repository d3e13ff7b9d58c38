// The machine's clocks. The time of the traffic is kept by the pipeline's EventClock.
#pragma once

#include <chrono>

namespace neuropulse {

using Clock = std::chrono::steady_clock;

// Since 1970, in UTC.
inline std::chrono::microseconds TimeOfDay() {
  return std::chrono::duration_cast<std::chrono::microseconds>(
      std::chrono::system_clock::now().time_since_epoch());
}

}  // namespace neuropulse
