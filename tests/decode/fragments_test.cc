#include "decode/fragments.h"

#include <gmock/gmock.h>

#include "base/random.h"
#include "support/property.h"
#include "support/updates.h"

namespace neuropulse {
namespace {

// The datagram's payload, if this piece of `whole` completes it.
std::optional<Bytes> AddPiece(Fragments& fragments, uint32_t id, std::span<const uint8_t> whole,
                              uint32_t from, uint32_t to, size_t snap_length = SIZE_MAX) {
  Packet packet{.source = Host(1), .destination = Host(2), .ip_bytes = 20 + to - from};
  Bytes bytes(whole.subspan(from, std::min<size_t>(to - from, snap_length)), to - from);
  if (!fragments.Add({id, from, to == whole.size()}, packet, bytes)) return std::nullopt;
  return bytes;
}

TEST(Fragments, TheFirstBytesAreKeptInAnyOrderAndWithOverlaps) {
  CheckProperty([](uint64_t seed) {
    Random random(seed);
    std::vector<uint8_t> whole(1000 + random.Below(8000));
    for (uint8_t& byte : whole) byte = static_cast<uint8_t>(random.Next());
    Fragments fragments;
    std::optional<Bytes> joined;
    while (!joined) {
      const auto from = static_cast<uint32_t>(random.Below(whole.size()) / 400 * 400);
      const auto to = std::min<uint32_t>(from + 8 + 8 * random.Below(180), whole.size());
      joined = AddPiece(fragments, 1, whole, from, to);
    }
    const std::span<const uint8_t> kept = joined->captured();
    RC_ASSERT(joined->length() == whole.size() && fragments.incomplete() == 0U);
    RC_ASSERT(kept.size() >= std::min<size_t>(whole.size(), 8 + 4096));
    RC_ASSERT(std::ranges::equal(kept, std::span(whole).first(kept.size())));
  });
}

TEST(Fragments, OnlyCapturedBytesAreGiven) {
  const std::vector<uint8_t> whole(2000, 7);
  Fragments fragments;
  AddPiece(fragments, 1, whole, 1000, 2000, 100);
  EXPECT_EQ(AddPiece(fragments, 1, whole, 0, 1000, 100).value_or(Bytes()).captured().size(), 100);
}

TEST(Fragments, ACopyOfTheLastPieceIsNoIncompleteDatagram) {
  const std::vector<uint8_t> whole(2000);
  Fragments fragments;
  for (const uint32_t from : {0, 0, 1000, 1000}) AddPiece(fragments, 1, whole, from, from + 1000);
  EXPECT_EQ(fragments.incomplete(), 0);
}

TEST(Fragments, AFloodLeavesRoomForHeadersOnly) {
  const std::vector<uint8_t> whole(4000);
  Fragments fragments;
  for (uint32_t id = 1; id < 3000; ++id) AddPiece(fragments, id, whole, 3992, 4000);
  AddPiece(fragments, 0, whole, 0, 2000);
  const Bytes joined = AddPiece(fragments, 0, whole, 2000, 4000).value_or(Bytes());
  EXPECT_EQ(joined.length(), 4000);
  EXPECT_EQ(joined.captured().size(), 512);
}

}  // namespace
}  // namespace neuropulse
