// The input is datagrams. Each has two bytes of length, and one that picks its exporter, before it.
#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "base/fail.h"
#include "features/features.h"
#include "outputs/report.h"
#include "sources/live/netflow/collector.h"
#include "sources/logs/pairing.h"

namespace np = neuropulse;

namespace {

void Check(np::FlowUpdate update, np::HostContext& context) {
  const np::Flow& flow = update.flow;
  NP_ASSERT(flow.start.count() >= 0 && flow.duration.count() >= 0);
  NP_ASSERT(nlohmann::json::accept(np::ToJson(flow)));
  np::SettleDirection(update);
  std::vector<float> record(np::TrafficFeatures().size());
  np::ExtractFeatures(context.Add(update, np::EventClock(update.time())), record);
  for (const float value : record) NP_ASSERT(!std::isinf(value));
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const np::HomeNetworks home;
  np::MemoryBudget budget{1};
  np::HostContext context(home, budget);
  np::Pairing pairing([&](np::FlowUpdate&& update) { Check(std::move(update), context); });
  if (size % 2 == 0) pairing.UpdateEarly([&](const np::Flow& flow) { Check({flow}, context); });
  np::Metrics metrics([](const std::string& /*text*/) {});
  np::netflow::Collector collector(
      1,
      [&](np::Flow&& flow) {
        pairing.Add({.flow = std::move(flow), .origin = np::Origin::kOneWay});
      },
      metrics);
  for (np::Bytes rest({data, size}, size); rest.Has(3);) {
    const size_t length = std::min<size_t>(rest.U16(0), rest.length() - 3);
    np::netflow::Exporter from{.port = static_cast<uint16_t>(rest.U8(2) >> 4)};
    from.address.bytes[0] = rest.U8(2) & 3;
    // A copy, so that reading past its end shows.
    const std::vector<uint8_t> datagram(rest.At(2) + 1, rest.At(2) + 1 + length);
    collector.Add(from, datagram);
    pairing.Tick();
    collector.Tick();
    rest.Skip(3 + length);
  }
  pairing.Flush();
  return 0;
}
