#include "alerts/case.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "base/random.h"
#include "context/contact.h"
#include "traffic/hash.h"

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

bool Case::IsNewFlow(const Look& look) {
  if (long_flows_.is_full() || (look.is_first() && look.is_last)) return look.is_first();
  Random identity(uint64_t{Scatter(look.source().address)} << 32 | Scatter(look.target().address));
  identity.Mix(look.flow.start.count());
  identity.Mix(uint64_t{look.source().port} << 16 | look.target().port);
  return long_flows_.Add(identity.Next() >> 32) || look.is_first();
}

bool Case::MayTarget(const Address& host) const { return targets_.MayHave(Scatter(host)); }

void Case::Sample(const Look& look, bool is_best) {
  std::vector<Flow>& samples = totals_.samples;
  if (!is_best && samples.size() == kSamples) return;
  Flow flow = look.flow;
  if (look.is_reversed) std::swap(flow.originator, flow.responder);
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

void Case::Add(const Look& look, std::span<const float> record, const Verdict& verdict) {
  const Contact contact(look);
  const Microseconds end = look.flow.start + look.flow.duration;
  // A long flow may first alert at any look, and is then counted whole.
  const bool counts = IsNewFlow(look);
  totals_.first = alerts_ == 0 ? look.flow.start : std::min(totals_.first, look.flow.start);
  totals_.last = alerts_ == 0 ? end : std::max(totals_.last, end);
  totals_.flows += counts ? 1 : 0;
  totals_.failed_flows += counts && contact.failed() ? 1 : 0;
  totals_.score = std::max(totals_.score, verdict.score);
  const double share = counts ? 1 : contact.new_share;
  packets_ += share * static_cast<double>(look.source().packets);
  ip_bytes_ += share * static_cast<double>(look.source().ip_bytes);
  probabilities_ += 1 / (1 + std::exp(-verdict.suspicion));
  suspects_.Add(look.source().address, Scatter(look.source().address));
  targets_.Add(look.target().address, Scatter(look.target().address));
  services_.Add(contact.service, Random(contact.service).Next() >> 32);
  ++alerts_;

  // If it can, the flow that is explained runs between the hosts that lead.
  const auto is_between_leaders = [&](const Address& from, const Address& to) {
    return from == suspects_.leader() && to == targets_.leader();
  };
  const bool is_best =
      alerts_ == 1 || (verdict.score >= recent_score_ &&
                       (is_between_leaders(look.source().address, look.target().address) ||
                        !is_between_leaders(totals_.samples[0].originator.address,
                                            totals_.samples[0].responder.address)));
  recent_score_ +=
      (verdict.score - recent_score_) / static_cast<float>(std::min<size_t>(alerts_, 16));
  if (is_best) record_.assign(record.begin(), record.end());
  Sample(look, is_best);
}

Microseconds Case::DistanceTo(Microseconds time) const {
  return std::max({totals_.first - time, time - totals_.last, Microseconds()});
}

Incident Case::Summary() const {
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
