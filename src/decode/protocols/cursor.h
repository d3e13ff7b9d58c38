#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace neuropulse {

using ByteSpan = std::span<const uint8_t>;

inline std::string_view TextOf(ByteSpan bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

// Reads big-endian fields in turn. Past the end it gives zeros and what bytes are left, and is cut
// from then on, so a parser needs to check only before it trusts what it has read.
class Cursor {
 public:
  explicit Cursor(ByteSpan bytes) : rest_(bytes) {}

  ByteSpan Take(size_t count) {
    is_cut_ |= count > rest_.size();
    const ByteSpan taken = rest_.first(is_cut_ ? rest_.size() : count);
    rest_ = rest_.subspan(taken.size());
    return taken;
  }
  uint64_t Number(size_t width) {
    uint64_t number = 0;
    for (const uint8_t byte : Take(width)) number = number << 8 | byte;
    return is_cut_ ? 0 : number;
  }
  uint8_t U8() { return Number(1); }
  uint16_t U16() { return Number(2); }
  uint32_t U32() { return Number(4); }
  // The bytes after a length of that width.
  ByteSpan Sized(size_t width) { return Take(Number(width)); }

  ByteSpan rest() const { return rest_; }
  bool empty() const { return rest_.empty(); }
  bool is_cut() const { return is_cut_; }

 private:
  ByteSpan rest_;
  bool is_cut_ = false;
};

}  // namespace neuropulse
