#pragma once

#include <array>
#include <cstdint>
#include <list>
#include <map>
#include <tuple>
#include <utility>
#include <vector>

#include "decode/packet.h"

namespace neuropulse {

struct Fragment {
  uint32_t id = 0;
  uint32_t offset = 0;
  bool is_last = false;
};

// Joins the fragments of IP datagrams, in bounded memory. It keeps a datagram's length and its
// first bytes, which hold every header and 4,096 bytes of the payload.
class Fragments {
 public:
  // `packet` and `payload` describe a fragment. If it completes a datagram, they become that
  // datagram's until ForgetJoined(), and the result is true.
  bool Add(const Fragment& fragment, Packet& packet, Bytes& payload);
  void ForgetJoined() { joined_.clear(); }

  // Datagrams that were given up, or are still waiting.
  size_t incomplete() const { return incomplete_; }

 private:
  using Key = std::tuple<Address, Address, uint32_t, uint8_t, uint32_t>;

  using Pieces = std::vector<std::pair<uint32_t, uint32_t>>;  // Apart from each other, and rising.

  struct Datagram {
    Key key;
    Microseconds first_seen{};
    bool is_copy = false;  // Its datagram was joined just before, so nothing is missing.
    Pieces pieces = {};
    uint32_t length = 0;  // Of the payload. 0 until the last piece.
    uint32_t header_bytes = 0;
    uint8_t protocol = 0;
    std::vector<uint8_t> head = {};
    Pieces kept = {};  // The parts of `head` that are filled.
  };

  std::list<Datagram>::iterator Find(const Key& key, Microseconds now);
  void Keep(Datagram& datagram, uint32_t offset, std::span<const uint8_t> bytes);
  // Returns its head.
  std::vector<uint8_t> Remove(std::list<Datagram>::iterator datagram);

  std::list<Datagram> waiting_;  // The oldest first.
  std::map<Key, std::list<Datagram>::iterator> index_;
  std::vector<std::vector<uint8_t>> joined_;  // A tunnel and its content may end in one frame.
  std::array<std::pair<Key, Microseconds>, 16> recently_joined_{};
  size_t joined_count_ = 0;
  size_t head_bytes_ = 0;  // Of all that are waiting.
  size_t incomplete_ = 0;
};

}  // namespace neuropulse
