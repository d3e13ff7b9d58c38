#include "decode/fragments.h"

#include <algorithm>

namespace neuropulse {
namespace {

constexpr size_t kMostDatagrams = 8192;
constexpr size_t kMostPieces = 64;
constexpr size_t kHeadBytes = 512;
constexpr auto kTimeout = std::chrono::seconds(60);

// Pieces that touch or overlap become one, so repeats count once.
void Insert(std::pair<uint32_t, uint32_t> piece,
            std::vector<std::pair<uint32_t, uint32_t>>& pieces) {
  const auto first =
      std::ranges::find_if(pieces, [&](auto old) { return old.second >= piece.first; });
  auto last = first;
  for (; last != pieces.end() && last->first <= piece.second; ++last) {
    piece = {std::min(piece.first, last->first), std::max(piece.second, last->second)};
  }
  if (first != last || pieces.size() < kMostPieces) pieces.insert(pieces.erase(first, last), piece);
}

}  // namespace

void Fragments::Remove(std::list<Datagram>::iterator datagram) {
  index_.erase(datagram->key);
  waiting_.erase(datagram);
}

std::list<Fragments::Datagram>::iterator Fragments::Find(const Key& key, Microseconds now) {
  while (!waiting_.empty() && (waiting_.size() > kMostDatagrams ||
                               std::chrono::abs(now - waiting_.front().first_seen) > kTimeout)) {
    Remove(waiting_.begin());
    ++given_up_;
  }
  const auto [entry, is_new] = index_.try_emplace(key);
  if (is_new) entry->second = waiting_.insert(waiting_.end(), {key, now});
  return entry->second;
}

bool Fragments::Add(const Fragment& fragment, Packet& packet, Bytes& payload) {
  // In IPv6 only the first fragment's protocol counts.
  const uint8_t protocol = packet.source.is_v4() ? packet.protocol : 0;
  const auto datagram = Find(
      {packet.source, packet.destination, fragment.id, protocol, packet.path.segment}, packet.time);
  const auto end = static_cast<uint32_t>(fragment.offset + payload.length());
  Insert({fragment.offset, end}, datagram->pieces);
  if (fragment.is_last) datagram->length = end;
  if (fragment.offset == 0) {
    datagram->header_bytes = packet.ip_bytes - end;
    datagram->protocol = packet.protocol;
  }
  if (fragment.offset == datagram->head.size()) {  // A tiny first fragment can split a header.
    const size_t count = std::min(payload.captured().size(), kHeadBytes - datagram->head.size());
    datagram->head.insert(datagram->head.end(), payload.captured().begin(),
                          payload.captured().begin() + static_cast<std::ptrdiff_t>(count));
  }
  const auto [begin, reached] = datagram->pieces.front();
  if (datagram->length == 0 || begin > 0 || reached < datagram->length) return false;

  whole_head_ = std::move(datagram->head);
  payload = {whole_head_, datagram->length};
  packet.ip_bytes = datagram->header_bytes + datagram->length;
  packet.protocol = datagram->protocol;
  Remove(datagram);
  return true;
}

}  // namespace neuropulse
