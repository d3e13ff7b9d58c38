#include "sources/logs/reporters.h"

#include <utility>

#include "base/stable_hash.h"

namespace neuropulse {

Reporters::Report* Reporters::Admit(const Flow& record, std::string_view reporter) {
  constexpr size_t kMostRecent = 50'000;
  constexpr auto kLongestInterval = std::chrono::minutes(15);  // Between the records of a flow.
  if (recent_.size() == kMostRecent) older_ = std::exchange(recent_, {});
  const FlowEnd& from = record.originator;
  const FlowEnd& to = record.responder;
  const uint64_t rest = uint64_t{record.protocol} << 32 | uint64_t{from.port} << 16 | to.port;
  const uint64_t key = hash_(WordsOf(from.address, to.address, rest));
  recent_.insert(older_.extract(key));
  const Report fresh{StableHash(reporter), record.start};
  Report& report = recent_.try_emplace(key, fresh).first->second;
  if (std::chrono::abs(record.start - report.end) > kLongestInterval) report = fresh;
  return report.reporter == fresh.reporter ? &report : nullptr;
}

}  // namespace neuropulse
