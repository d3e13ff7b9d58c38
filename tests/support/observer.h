#pragma once

#include <algorithm>
#include <string_view>
#include <vector>

#include "features/features.h"
#include "support/updates.h"

namespace neuropulse {

// Host context and features for the updates of a test.
class Observer {
 public:
  explicit Observer(size_t unconfirmed = 4096, size_t memory = 100'000'000)
      : budget{memory}, context(home, budget, unconfirmed) {}

  const FlowUpdate& Add(FlowUpdate given) {
    update = std::move(given);
    SettleDirection(update);
    clock.Observe(update);
    const FlowContext around = context.Add(update, clock);
    ExtractFeatures(around, record);
    streaks = around.streaks();
    return update;
  }

  float operator[](std::string_view name) const {
    return record.at(std::ranges::find(TrafficFeatures(), name, &TrafficFeature::name) -
                     TrafficFeatures().begin());
  }

  HomeNetworks home;
  MemoryBudget budget;
  EventClock clock;
  HostContext context;
  FlowUpdate update;
  Streaks streaks;
  std::vector<float> record = std::vector<float>(TrafficFeatures().size());
};

}  // namespace neuropulse
