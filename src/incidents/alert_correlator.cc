#include "incidents/alert_correlator.h"

#include <algorithm>

#include <utility>

#include "features/features.h"
#include "incidents/classes.h"

namespace neuropulse {
namespace {

constexpr size_t kMostHosts = 16'384;

struct Summed {
  const IncidentState* gathered;
  Incident summary;
};

// Part of an attack may get another class, as its first flows often do. That is no second incident.
bool IsDuplicateOf(const Summed& smaller, const Summed& larger) {
  constexpr Microseconds kSlack = std::chrono::minutes(1);
  constexpr Microseconds kNoSlack = std::chrono::seconds(1);
  const Incident& minor = smaller.summary;
  const Incident& major = larger.summary;
  if (!larger.gathered->MayTarget(minor.target.address)) return false;
  const bool same_port = minor.ports == 1 && major.ports == 1 && minor.port == major.port &&
                         minor.protocol == major.protocol;
  if (same_port || minor.class_name == kUnknownClass) {
    return minor.first <= major.last + kSlack && minor.last >= major.first - kSlack;
  }
  return minor.ports > 1 && major.ports > 1 && minor.first >= major.first - kNoSlack &&
         minor.last <= major.last + kNoSlack;
}

}  // namespace

AlertCorrelator::AlertCorrelator(std::span<const std::string> classes, std::string_view sensor)
    : sensor_(StableHash(sensor)), entries_(kMostHosts) {
  SetClasses(classes);
}

void AlertCorrelator::SetClasses(std::span<const std::string> classes) {
  classes_.clear();
  for (const std::string& name : classes) {
    const Side side = FindKnownClass(name) == nullptr ? Side::kEither
                      : name == "flood"               ? Side::kTarget
                                                      : Side::kSuspect;
    classes_.push_back({name, side, StableHash(name)});
  }
}

// Each source of a flood at random ports updates like a scanner.
const AlertCorrelator::Class& AlertCorrelator::ClassOf(const Verdict& verdict,
                                                       std::span<const float> record) const {
  const Class& given = classes_[verdict.class_id];
  if (given.name != "scan" || !IsPartOfSpray(record)) return given;
  const auto flood = std::ranges::find(classes_, "flood", &Class::name);
  return flood != classes_.end() ? *flood : given;
}

IncidentState& AlertCorrelator::CaseOf(Entry& entry) {
  const auto found = incidents_.find(entry.incident);
  return found != incidents_.end() ? found->second : entry.waiting;
}

std::optional<AlertCorrelator::Serial> AlertCorrelator::Add(const FlowUpdate& update,
                                                            std::span<const float> record,
                                                            const Verdict& verdict) {
  const auto& [name, side, class_hash] = ClassOf(verdict, record);
  const bool by_target = side == Side::kTarget || (side == Side::kEither && IsOneOfMany(record));
  const SeededHash::Words subject = by_target ? WordsOf({}, update.target().address, class_hash)
                                              : WordsOf(update.source().address, {}, class_hash);
  const auto is_over = [&](Entry& entry) {
    return CaseOf(entry).DistanceTo(update.time()) > kSilenceToClose;
  };
  Entry& entry = entries_.At(hash_(subject), [&](Entry& other) {
    return is_over(other) ? 0 : static_cast<double>(CaseOf(other).alerts());
  });
  if (is_over(entry)) entry = {};
  IncidentState& gathered = CaseOf(entry);
  const bool is_open = &gathered != &entry.waiting;
  if (!is_open && incidents_.size() == kMostIncidents) {
    ++shed_;
    return std::nullopt;
  }
  gathered.Add(update, record, verdict);
  if (is_open) return entry.incident;
  if (gathered.alerts() < kAlertsToOpen) return std::nullopt;
  Random identity(sensor_);
  for (const uint64_t word : subject) identity.Mix(word);
  gathered.Name(name, {identity.Next(), update.time() / std::chrono::hours(1)});
  entry.incident = ++opened_;
  incidents_.emplace(opened_, std::exchange(entry.waiting, {}));
  return opened_;
}

bool AlertCorrelator::IsDuplicate(const IncidentState& incident) const {
  return std::ranges::any_of(incidents_, [&](const auto& other) {
    const IncidentState& larger = other.second;
    return larger.alerts() > incident.alerts() && larger.suspect() == incident.suspect() &&
           IsDuplicateOf({&incident, incident.Summary()}, {&larger, larger.Summary()});
  });
}

std::vector<IncidentState> AlertCorrelator::Finish() {
  std::vector<IncidentState*> by_size;
  for (auto& [serial, incident] : incidents_) by_size.push_back(&incident);
  std::ranges::stable_sort(by_size, std::greater(), &IncidentState::alerts);
  std::map<Address, std::vector<Summed>> by_suspect;
  std::vector<std::pair<Microseconds, size_t>> kept;
  for (size_t i = 0; i < by_size.size(); ++i) {
    Summed one{by_size[i], by_size[i]->Summary()};
    std::vector<Summed>& larger = by_suspect[one.summary.suspect.address];
    if (std::ranges::any_of(larger, [&](const Summed& major) { return IsDuplicateOf(one, major); }))
      continue;
    kept.emplace_back(one.summary.first, i);
    larger.push_back(std::move(one));
  }
  std::ranges::sort(kept);
  std::vector<IncidentState> cases;
  for (const auto& [first, i] : kept) cases.push_back(std::move(*by_size[i]));
  return cases;
}

}  // namespace neuropulse
