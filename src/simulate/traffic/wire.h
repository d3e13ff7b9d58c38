#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "neuropulse/address.h"

namespace neuropulse::sim {

// Writes big-endian fields in turn.
struct Wire {
  Wire& Put(uint64_t value, int width) {
    while (width-- > 0) bytes += static_cast<char>(value >> 8 * width);
    return *this;
  }
  Wire& Put(std::string_view data) {
    bytes += data;
    return *this;
  }
  Wire& Put(const Address& address) {
    bytes.append(address.bytes.end() - (address.is_v4() ? 4 : 16), address.bytes.end());
    return *this;
  }
  // The data after a length of that width.
  Wire& Sized(std::string_view data, int width) { return Put(data.size(), width).Put(data); }

  std::string bytes;
};

}  // namespace neuropulse::sim
