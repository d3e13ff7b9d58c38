#pragma once

#include <array>
#include <cstddef>

#include "base/columns.h"
#include "features/decaying_counters.h"

namespace neuropulse {

// Notices a sensor that sees only one direction, as on one leg of a tap or an asymmetric route.
// Traffic that crosses the site's border is judged apart from the rest, since it takes other links.
class Visibility {
 public:
  // Counts the update. Returns whether it has one direction because the sensor sees only one.
  bool Add(const FlowUpdate& update, const FlowSummary& summary, bool crosses_border);

  // How many flows Add() has returned true for.
  size_t one_way_flows() const { return one_way_flows_; }

  Columns Save() const { return ToColumns(std::vector(links_.begin(), links_.end())); }
  void Load(const Columns& page);

 private:
  // Both sums decay as the long window does.
  struct Link {
    float two_way_flows = 0;
    float one_way_seconds = 0;  // Those in which a flow lacked a direction that it must have had.
    Ticks decayed_at{};
    Ticks one_way_at{};

    void Fields(const auto& visit) {
      visit("two_way_flows", two_way_flows);
      visit("one_way_seconds", one_way_seconds);
      visit("decayed_at", decayed_at);
      visit("one_way_at", one_way_at);
    }
  };

  std::array<Link, 2> links_;
  size_t one_way_flows_ = 0;
};

}  // namespace neuropulse
