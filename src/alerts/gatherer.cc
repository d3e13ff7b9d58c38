#include "alerts/gatherer.h"

#include <algorithm>
#include <map>
#include <utility>

#include "alerts/classes.h"
#include "context/features.h"

namespace neuropulse {
namespace {

constexpr size_t kMostHosts = 16'384;

struct Summed {
  const Case* gathered;
  Incident summary;
};

// Part of an attack may get another class, as its first flows often do. That is no second incident.
bool IsEchoOf(const Summed& smaller, const Summed& larger) {
  constexpr Microseconds kSlack = std::chrono::minutes(1);
  constexpr Microseconds kNoSlack = std::chrono::seconds(1);
  const Incident& minor = smaller.summary;
  const Incident& major = larger.summary;
  if (!larger.gathered->MayTarget(minor.target.address)) return false;
  const bool same_port = minor.ports == 1 && major.ports == 1 && minor.port == major.port &&
                         minor.protocol == major.protocol;
  if (same_port || smaller.gathered->class_id() == kBenign) {
    return minor.first <= major.last + kSlack && minor.last >= major.first - kSlack;
  }
  return minor.ports > 1 && major.ports > 1 && minor.first >= major.first - kNoSlack &&
         minor.last <= major.last + kNoSlack;
}

}  // namespace

Gatherer::Gatherer(std::span<const std::string> classes) : entries_(kMostHosts) {
  for (const std::string& name : classes) {
    sides_.push_back(FindKnownClass(name) == nullptr ? Side::kEither
                     : name == "flood"               ? Side::kTarget
                                                     : Side::kSuspect);
  }
}

void Gatherer::Add(const Look& look, std::span<const float> record, const Verdict& verdict) {
  const Side side = sides_[verdict.class_id];
  const bool by_target = side == Side::kTarget || (side == Side::kEither && IsOneOfMany(record));
  const uint64_t key = hash_(by_target ? WordsOf({}, look.target().address, verdict.class_id)
                                       : WordsOf(look.source().address, {}, verdict.class_id));
  const auto case_of = [&](auto& entry) -> auto& {
    return entry.incident == kNotOpen ? entry.waiting : std::as_const(incidents_)[entry.incident];
  };
  Entry& entry = entries_.At(key, [&](const Entry& other) {
    return case_of(other).DistanceTo(look.time()) > kSilenceToClose
               ? 0
               : static_cast<double>(case_of(other).alerts());
  });
  if (case_of(std::as_const(entry)).DistanceTo(look.time()) > kSilenceToClose) entry = {};
  if (entry.incident != kNotOpen) return incidents_[entry.incident].Add(look, record, verdict);
  if (incidents_.size() == kMostIncidents) {
    ++shed_;
    return;
  }
  entry.waiting.Add(look, record, verdict);
  if (entry.waiting.alerts() < kAlertsToOpen) return;
  entry.incident = incidents_.size();
  incidents_.push_back(std::exchange(entry.waiting, {}));
}

std::vector<Case> Gatherer::Finish() {
  std::ranges::stable_sort(incidents_, std::greater(), &Case::alerts);
  std::map<Address, std::vector<Summed>> by_suspect;
  std::vector<std::pair<Microseconds, size_t>> kept;
  for (size_t i = 0; i < incidents_.size(); ++i) {
    Summed one{&incidents_[i], incidents_[i].Summary()};
    std::vector<Summed>& larger = by_suspect[one.summary.suspect.address];
    if (std::ranges::any_of(larger, [&](const Summed& major) { return IsEchoOf(one, major); }))
      continue;
    kept.emplace_back(one.summary.first, i);
    larger.push_back(std::move(one));
  }
  std::ranges::sort(kept);
  std::vector<Case> cases;
  for (const auto& [first, i] : kept) cases.push_back(std::move(incidents_[i]));
  return cases;
}

}  // namespace neuropulse
