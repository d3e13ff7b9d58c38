#include "decode/fragments.h"

#include <algorithm>

namespace neuropulse {
namespace {

constexpr size_t kMostDatagrams = 8192;
constexpr size_t kMostPieces = 64;
constexpr size_t kHeaderBytes = 512;
constexpr size_t kHeadBytes = kHeaderBytes + 4096;
constexpr size_t kMostHeadBytes = 8 << 20;  // Of all datagrams. Past it, only headers are kept.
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

std::vector<uint8_t> Fragments::Remove(std::list<Datagram>::iterator datagram) {
  std::vector<uint8_t> head = std::move(datagram->head);
  head_bytes_ -= head.capacity();
  index_.erase(datagram->key);
  waiting_.erase(datagram);
  return head;
}

std::list<Fragments::Datagram>::iterator Fragments::Find(const Key& key, Microseconds now) {
  while (!waiting_.empty() && (waiting_.size() > kMostDatagrams ||
                               std::chrono::abs(now - waiting_.front().first_seen) > kTimeout)) {
    Remove(waiting_.begin());
  }
  const auto [entry, is_new] = index_.try_emplace(key);
  if (!is_new) return entry->second;
  const bool is_copy = std::ranges::any_of(recently_joined_, [&](const auto& joined) {
    return joined.first == key && std::chrono::abs(now - joined.second) <= std::chrono::seconds(1);
  });
  incomplete_ += is_copy ? 0 : 1;
  return entry->second = waiting_.insert(waiting_.end(), {key, now, is_copy});
}

// Where fragments overlap, the bytes that came first stay.
void Fragments::Keep(Datagram& datagram, uint32_t offset, std::span<const uint8_t> bytes) {
  const size_t room = head_bytes_ < kMostHeadBytes ? kHeadBytes : kHeaderBytes;
  const auto end = static_cast<uint32_t>(std::min(offset + bytes.size(), room));
  if (offset >= end) return;
  std::vector<uint8_t>& head = datagram.head;
  if (end > head.size()) {
    head_bytes_ -= head.capacity();
    head.reserve(end);
    head.resize(end);
    head_bytes_ += head.capacity();
  }
  uint32_t at = offset;
  const auto fill_to = [&](uint32_t stop) {
    if (at < stop) std::ranges::copy(bytes.subspan(at - offset, stop - at), head.begin() + at);
  };
  for (const auto& [first, last] : datagram.kept) {
    fill_to(std::min(first, end));
    at = std::max(at, last);
  }
  fill_to(end);
  Insert({offset, end}, datagram.kept);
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
  Keep(*datagram, fragment.offset, payload.captured());
  const auto [begin, reached] = datagram->pieces.front();
  if (datagram->length == 0 || begin > 0 || reached < datagram->length) return false;

  packet.ip_bytes = datagram->header_bytes + datagram->length;
  packet.protocol = datagram->protocol;
  incomplete_ -= datagram->is_copy ? 0 : 1;
  recently_joined_[joined_count_++ % recently_joined_.size()] = {datagram->key, packet.time};
  const Pieces& kept = datagram->kept;
  const size_t captured = !kept.empty() && kept.front().first == 0 ? kept.front().second : 0;
  const size_t length = datagram->length;
  payload = {std::span(joined_.emplace_back(Remove(datagram))).first(captured), length};
  return true;
}

}  // namespace neuropulse
