#pragma once

#include <boost/container/small_vector.hpp>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "base/columns.h"
#include "names/recent_table.h"
#include "neuropulse/events.h"

namespace neuropulse {

// The names that addresses have had. Events are read far ahead of the flows that they name, so the
// latest name alone would often be the wrong one.
class NameHistory {
 public:
  // One answer gives the same name to many keys.
  using SharedName = std::shared_ptr<const std::string>;

  explicit NameHistory(MemoryBudget& budget) : table_(budget) {}

  // An empty name ends the one before it.
  void Add(uint64_t key, Microseconds time, const SharedName& name) { Add(key, time, time, name); }
  void Prefetch(uint64_t key) const { table_.Prefetch(key); }
  // The last name given up to `time`, unless that was over `most_age` ago. It may be empty, and is
  // valid until the next is added.
  std::string_view At(uint64_t key, Microseconds time, Microseconds most_age) const;

  bool empty() const { return table_.empty(); }

  void Save(const std::string& page_name, const PageSink& sink) const;
  // Throws Error for a damaged page.
  void Load(const Columns& page);

 private:
  // The same name was given at these times, and no other between them.
  struct Period {
    Microseconds first;
    Microseconds last;
    SharedName name;
  };
  struct Periods {
    boost::container::small_vector<Period, 1> all;  // By rising time.
    size_t name_bytes = 0;                          // As if none were shared.

    bool empty() const { return all.empty(); }
    size_t heap_bytes() const { return (all.capacity() - 1) * sizeof(Period) + name_bytes; }
  };

  void Add(uint64_t key, Microseconds first, Microseconds last, const SharedName& name);

  RecentTable<Periods> table_;
};

}  // namespace neuropulse
