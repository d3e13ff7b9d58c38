#include "sources/logs/reporters.h"

#include <utility>

#include "base/stable_hash.h"
#include "net/protocols.h"
#include "sources/logs/estimates.h"

namespace neuropulse {

uint64_t Reporters::KeyOf(uint8_t protocol, const FlowEnd& from, const FlowEnd& to) const {
  return hash_(WordsOf(from.address, to.address,
                       uint64_t{protocol} << 32 | uint64_t{from.port} << 16 | to.port));
}

Reporters::Report* Reporters::Admit(const Flow& record, std::string_view reporter) {
  constexpr size_t kMostRecent = 50'000;
  constexpr auto kLongestInterval = std::chrono::minutes(15);  // Between the records of a flow.
  if (recent_.size() == kMostRecent) older_ = std::exchange(recent_, {});
  const uint64_t key = KeyOf(record.protocol, record.originator, record.responder);
  const uint64_t reverse = KeyOf(record.protocol, record.responder, record.originator);
  recent_.insert(older_.extract(key));
  const Report fresh{.reporter = StableHash(reporter),
                     .end = record.start,
                     .is_reply = recent_.contains(reverse) && !recent_.at(reverse).is_reply};
  Report& report = recent_.try_emplace(key, fresh).first->second;
  if (std::chrono::abs(record.start - report.end) > kLongestInterval) report = fresh;
  return report.reporter == fresh.reporter ? &report : nullptr;
}

void TakeIcmpForPing(Flow& flow, bool is_reply) {
  if (flow.protocol == kIcmp) SetIcmp(flow, is_reply ? 0 : 8, 0);
  if (flow.protocol == kIcmp6) SetIcmp(flow, is_reply ? 129 : 128, 0);
}

}  // namespace neuropulse
