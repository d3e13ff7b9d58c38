#include "incidents/episodes.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "incidents/alert_correlator.h"
#include "incidents/identity.h"

namespace neuropulse {
namespace {

constexpr size_t kMostSubjects = 16'384;

}  // namespace

Episodes::Episodes(std::string_view sensor, Clock::duration repeat, Report report)
    : repeat_(repeat),
      report_(std::move(report)),
      subjects_(kMostSubjects),
      history_(StableHash(sensor)) {}

// With 0.2 false alerts to be expected in a window, about one window in 500,000 has five.
void Episodes::SetBudget(double false_alarms) {
  constexpr double kExpected = 0.2;
  constexpr size_t kLongest = 64;
  window_ = std::clamp<size_t>(std::llround(kExpected / false_alarms), kAlertsInRun, kLongest);
}

void Episodes::Add(const Row& row) {
  ++rows_;
  for (auto at = open_.begin(); at != open_.end();) {
    Open& open = at->second;
    const bool is_over = rows_ > open.closes_at || std::chrono::abs(row.time - open.episode.last) >
                                                       AlertCorrelator::kSilenceToClose;
    if (is_over) Settle(open);
    at = is_over ? open_.erase(at) : std::next(at);
  }
  Subject& subject = subjects_.At(StableHash(row.subject), [](const Subject& other) {
    return static_cast<double>(other.seen_at);
  });
  const size_t rows_in_turn = rows_ - std::exchange(subject.seen_at, rows_);
  ++subject.rows;
  if (!row.verdict.alert) return;
  const uint64_t class_hash = StableHash(row.class_name);
  history_.Mix(class_hash ^ rows_ ^ uint64_t{std::bit_cast<uint32_t>(row.verdict.score)} << 32);
  std::erase_if(subject.recent,
                [&](const Subject::Alert& alert) { return subject.rows - alert.row >= window_; });
  subject.recent.push_back({class_hash, subject.rows, row.time});
  if (std::cmp_less(std::ranges::count(subject.recent, class_hash, &Subject::Alert::class_hash),
                    kAlertsInRun))
    return;
  Join(row, std::ranges::find(subject.recent, class_hash, &Subject::Alert::class_hash)->time,
       rows_in_turn);
}

void Episodes::Join(const Row& row, Microseconds run_began, size_t rows_in_turn) {
  constexpr float kClearlyHigher = 1.25F;  // An explanation takes some fifty verdicts.
  const auto [found, is_new] = open_.try_emplace(std::string(row.class_name));
  Open& open = found->second;
  Episode& episode = open.episode;
  const double probability = 1 / (1 + std::exp(-row.verdict.attack_log_odds));
  if (is_new) {
    episode = {.id = history_.Next() >> 13,
               .class_name = found->first,
               .first = run_began,
               .last = row.time,
               .rows = kAlertsInRun - 1,
               .confidence = probability};
  }
  episode.first = std::min(episode.first, row.time);
  episode.last = std::max(episode.last, row.time);
  episode.score = std::max(episode.score, row.verdict.score);
  episode.confidence += (probability - episode.confidence) / static_cast<double>(++episode.rows);
  if (!row.subject.empty() && episode.subjects.size() < kMostNamed &&
      std::ranges::count(episode.subjects, row.subject) == 0) {
    episode.subjects.emplace_back(row.subject);
  }
  if (is_new || row.verdict.score > kClearlyHigher * open.explained_score) {
    open.explained_score = row.verdict.score;
    row.explain(episode);
  }
  open.closes_at = rows_ + std::max(kRowsToClose, window_ * rows_in_turn);
  open.pacing.AddNews();
}

void Episodes::Settle(Open& open) {
  if (!open.pacing.has_news()) return;
  report_(open.episode, open.pacing.was_reported());
  open.pacing.Settle(true);
}

void Episodes::Tick(Clock::time_point now) {
  for (auto& [name, open] : open_) {
    if (open.pacing.IsDue(now, repeat_)) Settle(open);
  }
}

void Episodes::Flush() {
  for (auto& [name, open] : open_) Settle(open);
}

}  // namespace neuropulse
