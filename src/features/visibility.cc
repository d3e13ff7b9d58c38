#include "features/visibility.h"

#include <algorithm>
#include <utility>
#include <vector>

namespace neuropulse {

// Probes prove nothing, since they go unanswered at any sensor. Replies with data do, but a
// reflection flood has those too. So they count once a second, and a few whole flows outweigh them.
bool Visibility::Add(const FlowUpdate& update, const FlowSummary& summary, bool crosses_border) {
  constexpr float kEnoughSeconds = 1.5;
  constexpr float kWeightOfTwoWay = 10;
  constexpr Ticks kSecond = std::chrono::seconds(1);
  // Sampling catches one direction of most flows. Other flows lack counts that their tool dropped.
  const bool lacks_counts =
      update.source().packets == 0 ||
      (update.target().packets == 0 && !summary.failed() && summary.outcome != Outcome::kHalfSeen);
  if (update.flow.sampling_rate > 1 || lacks_counts) return false;
  Link& link = links_[crosses_border ? 1 : 0];
  const auto time = std::chrono::duration_cast<Ticks>(update.time());
  // After so long, the sensor may be on another link.
  if (time - link.decayed_at > std::chrono::hours(12)) link = {};
  if (std::chrono::abs(time - link.decayed_at) > 60 * kSecond) {
    const Ticks elapsed = time - std::exchange(link.decayed_at, time);
    // Late flows step back and forth, which must not count as time.
    const float factor = Decay(SecondsOf(std::clamp(elapsed, Ticks(), 60 * kSecond)), kLong);
    link.two_way_flows *= factor;
    link.one_way_seconds *= factor;
  }
  if (update.target().packets > 0) {
    link.two_way_flows += update.is_first() ? 1 : 0;
    return false;
  }
  const bool is_proof = summary.outcome == Outcome::kHalfSeen ||
                        (IsLoneReply(update) && summary.sent.payload_bytes > 0);
  if (is_proof && std::chrono::abs(time - link.one_way_at) >= kSecond) {
    link.one_way_at = time;
    ++link.one_way_seconds;
  }
  const bool is_one_way =
      link.one_way_seconds >= kEnoughSeconds + kWeightOfTwoWay * link.two_way_flows;
  one_way_flows_ += is_one_way && update.is_first() ? 1 : 0;
  return is_one_way;
}

void Visibility::Load(const Columns& page) {
  const std::vector<Link> links = FromColumns<Link>(page);
  if (links.size() == links_.size()) std::ranges::copy(links, links_.begin());
}

}  // namespace neuropulse
