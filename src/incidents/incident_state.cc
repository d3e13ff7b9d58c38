#include "incidents/incident_state.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "base/random.h"
#include "features/flow_summary.h"
#include "net/hash.h"

namespace neuropulse {
namespace {

constexpr size_t kSamples = 4;

uint32_t Scatter(const Address& address) {
  const SeededHash::Words words = WordsOf(address, {}, 0);
  return Random(Random(words[0]).Next() ^ words[1]).Next() >> 32;
}

bool IsSameFlow(const Flow& a, const Flow& b) {
  return a.start == b.start && a.originator.port == b.originator.port &&
         a.responder.port == b.responder.port && a.originator.address == b.originator.address &&
         a.responder.address == b.responder.address;
}

uint64_t Whole(double amount) { return std::llround(std::min(amount, 1e18)); }

}  // namespace

bool IncidentState::IsNewFlow(const FlowUpdate& update) {
  if (long_flows_.is_full() || (update.is_first() && update.is_last)) return update.is_first();
  Random identity(uint64_t{Scatter(update.source().address)} << 32 |
                  Scatter(update.target().address));
  identity.Mix(update.flow.start.count());
  identity.Mix(uint64_t{update.source().port} << 16 | update.target().port);
  return long_flows_.Add(identity.Next() >> 32) || update.is_first();
}

bool IncidentState::MayTarget(const Address& host) const { return targets_.MayHave(Scatter(host)); }

void IncidentState::Sample(const FlowUpdate& update, bool is_best) {
  std::vector<Flow>& samples = totals_.samples;
  if (!is_best && samples.size() == kSamples) return;
  Flow flow = update.flow;
  if (update.is_reversed) std::swap(flow.originator, flow.responder);
  const auto same =
      std::ranges::find_if(samples, [&](const Flow& other) { return IsSameFlow(flow, other); });
  if (same != samples.end()) {
    *same = std::move(flow);
    if (is_best) std::iter_swap(same, samples.begin());
  } else if (samples.size() < kSamples) {
    samples.insert(is_best ? samples.begin() : samples.end(), std::move(flow));
  } else {
    samples.front() = std::move(flow);
  }
}

void IncidentState::Add(const FlowUpdate& update, std::span<const float> record,
                        const Verdict& verdict) {
  const FlowSummary summary(update);
  const Microseconds end = update.flow.start + update.flow.duration;
  // A long flow may first alert at any update, and is then counted whole.
  const bool counts = IsNewFlow(update);
  totals_.first = alerts_ == 0 ? update.flow.start : std::min(totals_.first, update.flow.start);
  totals_.last = alerts_ == 0 ? end : std::max(totals_.last, end);
  totals_.flows += counts ? 1 : 0;
  totals_.failed_flows += counts && summary.failed() ? 1 : 0;
  totals_.score = std::max(totals_.score, verdict.score);
  const double share = counts ? 1 : summary.new_share;
  packets_ += share * static_cast<double>(update.source().packets);
  ip_bytes_ += share * static_cast<double>(update.source().ip_bytes);
  probabilities_ += 1 / (1 + std::exp(-verdict.attack_log_odds));
  suspects_.Add(update.source().address, Scatter(update.source().address));
  targets_.Add(update.target().address, Scatter(update.target().address));
  services_.Add(summary.service, Random(summary.service).Next() >> 32);
  ++alerts_;

  // If it can, the flow that is explained runs between the hosts that lead.
  const auto is_between_leaders = [&](const Address& from, const Address& to) {
    return from == suspects_.leader() && to == targets_.leader();
  };
  const bool is_best =
      alerts_ == 1 || (verdict.score >= recent_score_ &&
                       (is_between_leaders(update.source().address, update.target().address) ||
                        !is_between_leaders(totals_.samples[0].originator.address,
                                            totals_.samples[0].responder.address)));
  recent_score_ +=
      (verdict.score - recent_score_) / static_cast<float>(std::min<size_t>(alerts_, 16));
  if (is_best) record_.assign(record.begin(), record.end());
  Sample(update, is_best);
}

Microseconds IncidentState::DistanceTo(Microseconds time) const {
  return std::max({totals_.first - time, time - totals_.last, Microseconds()});
}

Incident IncidentState::Summary() const {
  Incident incident = totals_;
  incident.id = identity_.id();
  incident.suspect = {suspect(), std::min(suspects_.count(), alerts_), suspects_.first()};
  incident.target = {totals_.samples[0].responder.address, std::min(targets_.count(), alerts_),
                     targets_.first()};
  incident.protocol = services_.leader() >> 16;
  incident.port = services_.leader() & 0xFFFF;
  incident.ports = std::min(services_.count(), alerts_);
  incident.packets = Whole(packets_);
  incident.ip_bytes = Whole(ip_bytes_);
  incident.confidence = probabilities_ / static_cast<double>(alerts_);
  return incident;
}

}  // namespace neuropulse
