#pragma once

#include <boost/intrusive/list.hpp>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "decode/protocols/cursor.h"

namespace neuropulse {

class Reassembly;

// The room that all messages in pieces share. A real message is whole within moments, so the oldest
// goes when there is no more.
class ReassemblyPool {
 public:
  static constexpr size_t kMostBytes = 16 << 20;

  size_t bytes() const { return bytes_; }

 private:
  friend class Reassembly;
  using Hook =
      boost::intrusive::list_base_hook<boost::intrusive::link_mode<boost::intrusive::auto_unlink>>;
  struct Member : Hook {};

  boost::intrusive::list<Member, boost::intrusive::constant_time_size<false>> by_age_;
  size_t bytes_ = 0;
};

// The start of a stream, from pieces in any order. Where they overlap, the first one counts.
class Reassembly : ReassemblyPool::Member {
 public:
  static constexpr size_t kMostBytes = 32 << 10;

  // `pool` must outlive it.
  explicit Reassembly(ReassemblyPool& pool) : pool_(pool) {}
  ~Reassembly() { Clear(); }
  Reassembly(const Reassembly&) = delete;
  Reassembly& operator=(const Reassembly&) = delete;

  // What lies past kMostBytes is left out. This may clear any other in the pool.
  void Add(size_t offset, ByteSpan piece);
  // The bytes up to the first gap.
  ByteSpan Whole() const;
  // Makes the byte at `count` the first.
  void Drop(size_t count);
  void Clear();

  bool empty() const { return ranges_.empty(); }

 private:
  using Range = std::pair<uint32_t, uint32_t>;

  ReassemblyPool& pool_;
  std::vector<uint8_t> bytes_;
  std::vector<Range> ranges_;  // Those that have come, rising and apart.
  size_t counted_ = 0;         // In the pool.
};

}  // namespace neuropulse
