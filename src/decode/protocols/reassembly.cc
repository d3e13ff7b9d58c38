#include "decode/protocols/reassembly.h"

#include <algorithm>

namespace neuropulse {

void Reassembly::Add(size_t offset, ByteSpan piece) {
  constexpr size_t kMostRanges = 64;
  if (offset >= kMostBytes || piece.empty()) return;
  const size_t end = std::min(offset + piece.size(), kMostBytes);
  const auto first = std::ranges::lower_bound(ranges_, offset, {}, &Range::second);
  const auto last = std::ranges::upper_bound(ranges_, end, {}, &Range::first);
  if (first == last && offset > 0 && ranges_.size() >= kMostRanges) return;

  bytes_.resize(std::max(bytes_.size(), end));
  size_t filled = offset;
  const auto fill_to = [&](size_t gap_end) {
    if (filled < gap_end)
      std::ranges::copy(piece.subspan(filled - offset, gap_end - filled), &bytes_[filled]);
  };
  Range joined(offset, end);
  for (auto range = first; range != last; ++range) {
    fill_to(range->first);
    filled = std::max<size_t>(filled, range->second);
    joined = {std::min(joined.first, range->first), std::max(joined.second, range->second)};
  }
  fill_to(end);
  ranges_.insert(ranges_.erase(first, last), joined);

  const size_t taken = bytes_.capacity() + ranges_.capacity() * sizeof(Range);
  pool_.bytes_ += taken - std::exchange(counted_, taken);
  unlink();
  pool_.by_age_.push_back(*this);
  while (pool_.bytes_ > ReassemblyPool::kMostBytes)
    static_cast<Reassembly&>(pool_.by_age_.front()).Clear();
}

ByteSpan Reassembly::Whole() const {
  if (ranges_.empty() || ranges_.front().first > 0) return {};
  return ByteSpan(bytes_).first(ranges_.front().second);
}

void Reassembly::Drop(size_t count) {
  if (count >= bytes_.size()) return Clear();
  bytes_.erase(bytes_.begin(), bytes_.begin() + static_cast<ptrdiff_t>(count));
  std::erase_if(ranges_, [&](const Range& range) { return range.second <= count; });
  for (Range& range : ranges_)
    range = {std::max<size_t>(range.first, count) - count, range.second - count};
}

void Reassembly::Clear() {
  bytes_ = std::vector<uint8_t>();
  ranges_ = std::vector<Range>();
  pool_.bytes_ -= std::exchange(counted_, 0);
  unlink();
}

}  // namespace neuropulse
