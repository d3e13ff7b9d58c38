#include "teaching/flow_sampler.h"

#include <bit>

#include "features/features.h"
#include "features/services.h"

namespace neuropulse {

bool FlowSampler::Takes(const FlowUpdate& update, std::span<const float> record, uint16_t label) {
  // An attack's first flows have no context yet, and look like any others.
  constexpr uint32_t kWarmUp = 3;
  if (label == kUnlabelled) return false;
  const FlowSummary summary(update);
  const bool is_crowd =
      IsOneOfMany(record) || (!summary.lacks_data() && IsOneOfManyClients(record));
  const Address& host = (is_crowd ? update.target() : update.source()).address;
  const auto period = static_cast<uint64_t>(update.time() / std::chrono::hours(12));
  const auto count = [&](uint64_t kind) {
    return ++counts_[hash_(WordsOf(host, {}, period << 40 | kind << 16 | label))];
  };
  const bool starts_attack = label != kBenign && count(0) <= kWarmUp;
  if (starts_attack && update.is_first() && update.is_last) return false;

  const uint64_t size = std::bit_width(update.source().ip_bytes + update.target().ip_bytes) / 3;
  const uint64_t service = ServiceKind(update.flow.protocol, summary.service & 0xFFFF);
  const uint32_t alike =
      count(1 + (service << 10 | size << 4 | static_cast<uint64_t>(summary.outcome)));
  return random_.Below(alike) < (label == kBenign ? harmless_ : harmful_);
}

Dataset TrafficDataset() {
  return {.schema = {.features = TrafficColumns(),
                     .label = "label",
                     .classes = {"benign"},
                     .input = std::string(kTrafficInput)},
          .columns = std::vector<std::deque<float>>(TrafficFeatures().size())};
}

}  // namespace neuropulse
