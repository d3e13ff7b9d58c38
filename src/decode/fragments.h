#pragma once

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
// first bytes, which hold every header, and not its contents.
class Fragments {
 public:
  // `packet` and `payload` describe a fragment. If it completes a datagram, they become that
  // datagram's until the next call, and the result is true.
  bool Add(const Fragment& fragment, Packet& packet, Bytes& payload);

  // Datagrams that were given up, or are still waiting.
  size_t incomplete() const { return given_up_ + waiting_.size(); }

 private:
  using Key = std::tuple<Address, Address, uint32_t, uint8_t, uint32_t>;

  struct Datagram {
    Key key;
    Microseconds first_seen{};
    std::vector<std::pair<uint32_t, uint32_t>> pieces = {};  // Apart from each other, and rising.
    uint32_t length = 0;  // Of the payload. 0 until the last piece.
    uint32_t header_bytes = 0;
    uint8_t protocol = 0;
    std::vector<uint8_t> head = {};
  };

  std::list<Datagram>::iterator Find(const Key& key, Microseconds now);
  void Remove(std::list<Datagram>::iterator datagram);

  std::list<Datagram> waiting_;  // The oldest first.
  std::map<Key, std::list<Datagram>::iterator> index_;
  std::vector<uint8_t> whole_head_;
  size_t given_up_ = 0;
};

}  // namespace neuropulse
