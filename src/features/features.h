// The features of traffic. Stored models find each by its name, so a name never changes its
// meaning.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "base/records.h"
#include "features/host_context.h"

namespace neuropulse {

// The `input` of a schema with these features.
inline constexpr std::string_view kTrafficInput = "traffic";

enum class Unit : uint8_t { kCategory, kCount, kSize, kMilliseconds, kPercent };

struct TrafficFeature {
  std::string_view name;
  Unit unit;
  std::string_view topic;   // Features that say much the same have the same.
  std::string_view phrase;  // For a reason, with {} for the value.
};

// In the order of a record.
std::span<const TrafficFeature> TrafficFeatures();
std::vector<Feature> TrafficColumns();

void ExtractFeatures(const FlowContext& around, std::span<float> record);

// Of the source to this service, or kMissing.
float SecondsBetweenFlows(std::span<const float> record);

// Whether the target has far more sources than this source has flows.
bool IsOneOfMany(std::span<const float> record);

// Whether the source is one of a crowd at this service, and neither stands out from it nor goes
// from server to server.
bool IsOneOfManyClients(std::span<const float> record);

// Whether the model has the feature that tells a flood at random ports from many scans.
bool KnowsSprays(const Schema& schema);

// Whether a crowd hits the target on many ports, and this source does not stand out from it.
bool IsPartOfSpray(std::span<const float> record);

}  // namespace neuropulse
