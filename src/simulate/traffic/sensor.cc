#include "simulate/traffic/sensor.h"

#include <algorithm>
#include <cctype>

namespace neuropulse::sim {
namespace {

// `note` is what the sensor writes in the history for the packets that it lost.
void Lose(Flow& flow, bool of_originator, std::string_view note) {
  FlowEnd& end = of_originator ? flow.originator : flow.responder;
  if (end.packets == 0) return;
  end.packets = end.ip_bytes = end.payload_bytes = 0;
  std::erase_if(flow.history,
                [&](unsigned char letter) { return (std::isupper(letter) != 0) == of_originator; });
  flow.history += note;
  flow.state = StateWithoutHandshake(flow);
  // Zeek's state for an opened connection whose other end it never hears.
  if (flow.history.starts_with('S')) {
    const auto has = [&](char letter) { return flow.history.find(letter) != std::string::npos; };
    flow.state = has('F') ? FlowState::kSh : has('R') ? FlowState::kRstos0 : FlowState::kS0;
  }
}

}  // namespace

void KeepInboundHalf(Site& site) {
  for (auto& [flow, label] : site.flows) {
    const bool is_own = !Site::IsOutsider(flow.originator.address);
    Lose(flow, is_own, "");
    if (!is_own || IsIcmp(flow.protocol)) continue;
    flow.history.insert(0, "^");
    if (flow.history.starts_with("^h")) flow.state = FlowState::kShr;
  }
  std::erase_if(site.flows, [](const LabelledFlow& one) {
    return one.flow.originator.packets + one.flow.responder.packets == 0;
  });
}

void SpoilBySensor(Site& site) {
  Random& random = site.random;
  if (random.Chance(0.12)) {
    std::erase_if(site.flows, [](const LabelledFlow& one) {
      return one.flow.responder.port == 53 && one.label == Site::kHarmless;
    });
  }
  const bool loses_replies = random.Chance(0.06);
  const bool drops_checksums = random.Chance(0.08);
  const uint64_t copies = random.Chance(0.04) ? 2 : 1;
  const bool has_whole_seconds = random.Chance(0.05);
  const bool has_no_history = random.Chance(0.04);
  const Address sensor_host = site.Insider();
  for (auto& [flow, label] : site.flows) {
    // Without replies, a busy UDP client would be a scanner in all but intent.
    if (loses_replies && flow.protocol == kTcp) {
      Lose(flow, false, "");
    } else if (drops_checksums && !IsIcmp(flow.protocol)) {
      if (flow.originator.address == sensor_host) Lose(flow, true, "C");
      if (flow.responder.address == sensor_host) Lose(flow, false, "c");
    }
    for (FlowEnd* end : {&flow.originator, &flow.responder}) {
      end->packets *= copies;
      end->ip_bytes *= copies;
    }
    if (has_no_history && !drops_checksums && !loses_replies) flow.history.clear();
    if (has_whole_seconds) flow.start = std::chrono::floor<std::chrono::seconds>(flow.start);
  }
}

}  // namespace neuropulse::sim
