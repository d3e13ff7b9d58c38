#include "incidents/row_correlator.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "base/stable_hash.h"

namespace neuropulse {

// With 0.2 false alerts to be expected in a window, about one window in 500,000 has five.
void RowCorrelator::SetBudget(double false_alarms) {
  constexpr double kExpected = 0.2;
  constexpr size_t kLongest = 64;
  window_ = std::clamp<size_t>(std::llround(kExpected / false_alarms),
                               IncidentTracker::kAlertsToOpen, kLongest);
}

RowCorrelator::Subject& RowCorrelator::SubjectNamed(std::string_view name) {
  constexpr size_t kMostSubjects = 16'384;
  if (state_.subjects.size() > kMostSubjects) {
    std::vector<size_t> seen;
    for (const auto& [hash, subject] : state_.subjects) seen.push_back(subject.seen_at);
    std::ranges::sort(seen);
    std::erase_if(state_.subjects,
                  [&](const auto& entry) { return entry.second.seen_at < seen[seen.size() / 4]; });
  }
  return state_.subjects[StableHash(name)];
}

void RowCorrelator::CloseEnded(Microseconds time) {
  if (state_.closes_at.empty()) return;
  const std::span open = tracker_.At(Side::kRows, {});
  const auto ended = std::ranges::find_if(open, [&](const IncidentState* incident) {
    return state_.rows > state_.closes_at[incident->class_name] ||
           incident->DistanceTo(time) > std::chrono::hours(1);
  });
  if (ended == open.end()) return;
  state_.closes_at.erase((*ended)->class_name);
  tracker_.Close(**ended);
  CloseEnded(time);
}

void RowCorrelator::Add(const Row& row) {
  ++state_.rows;
  CloseEnded(row.time);
  Subject& subject = SubjectNamed(row.subject);
  const size_t rows_in_turn = state_.rows - std::exchange(subject.seen_at, state_.rows);
  ++subject.rows;
  if (!row.verdict.alert) return;

  const uint64_t class_hash = StableHash(row.class_name);
  state_.history = Random(state_.history).Next() ^ class_hash ^ state_.rows ^
                   uint64_t{std::bit_cast<uint32_t>(row.verdict.score)} << 32;
  std::erase_if(subject.recent,
                [&](const RecentAlert& alert) { return subject.rows - alert.row >= window_; });
  subject.recent.push_back({class_hash, subject.rows, row.time});
  if (std::cmp_less(std::ranges::count(subject.recent, class_hash, &RecentAlert::class_hash),
                    IncidentTracker::kAlertsToOpen))
    return;
  Join(row, std::ranges::find(subject.recent, class_hash, &RecentAlert::class_hash)->time);
  state_.closes_at[std::string(row.class_name)] =
      state_.rows + std::max(kRowsToClose, window_ * rows_in_turn);
}

void RowCorrelator::Join(const Row& row, Microseconds run_began) {
  constexpr float kClearlyHigher = 1.25F;  // An explanation takes some fifty verdicts.
  const std::span open = tracker_.At(Side::kRows, {});
  const auto found = std::ranges::find(open, row.class_name, &IncidentState::class_name);
  const bool is_new = found == open.end();
  IncidentState fresh;
  fresh.class_name = row.class_name;
  fresh.side = Side::kRows;
  IncidentState& incident = is_new ? tracker_.Add(std::move(fresh)) : **found;
  incident.AddVerdict(row.verdict, is_new ? run_began : row.time, row.time);
  incident.flows += is_new ? IncidentTracker::kAlertsToOpen : 1;
  if (!row.subject.empty() && incident.subjects.size() < kMostNamed &&
      std::ranges::count(incident.subjects, row.subject) == 0)
    incident.subjects.emplace_back(row.subject);
  if (is_new || row.verdict.score > kClearlyHigher * incident.recent_score) {
    incident.recent_score = row.verdict.score;
    row.explain(incident);
  }
  incident.pacing.has_news = true;
  if (!is_new) return;
  tracker_.Name(incident, state_.history);
  incident.stage = Stage::kOpen;
}

}  // namespace neuropulse
