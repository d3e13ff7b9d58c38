#include "apps/watch/checkpointer.h"

#include <algorithm>

#include "base/fail.h"

namespace neuropulse {

bool Checkpointer::AnySourceSays(Source::Saving saving) const {
  return std::ranges::any_of(sources_,
                             [&](const auto& source) { return source->saving() == saving; });
}

// A larger context is saved less often, to spare flash memory. After a report it is saved sooner,
// since the incident has more to lose then.
void Checkpointer::SaveIfDue(Clock::time_point now) {
  constexpr double kBytesPerSecond = 10'000;
  constexpr double kLongestSeconds = 900;
  const Status& status = service_.metrics.status();
  const bool has_reported = status.delivered != delivered_;
  const std::chrono::duration<double> interval(
      std::clamp(static_cast<double>(bytes_) / kBytesPerSecond / (has_reported ? 10 : 1), 1.0,
                 kLongestSeconds));
  const bool is_due = (has_reported || status.inputs != inputs_) && now - saved_at_ >= interval;
  if (now < not_before_ || !(is_due || AnySourceSays(Source::Saving::kSoon))) return;
  try {
    Save();
    service_.metrics.ClearHealthError(store_.file());
  } catch (const Error& error) {
    not_before_ = now + std::chrono::seconds(5);
    service_.metrics.SetHealthError(
        store_.file(),
        fmt::format("{}; a restart would go back to the checkpoint before", error.what()));
  }
}

void Checkpointer::Save() {
  constexpr int kWorkForSave = 10;  // Saving takes at most this part of the time.
  if (AnySourceSays(Source::Saving::kNotNow)) return;
  const Clock::time_point start = Clock::now();
  processor_.Settle();
  service_.outbox.Save();  // The context says that these are reported.
  store_.Transact([&] {
    size_t cursors = 0;
    for (const auto& source : sources_) cursors += source->Save(store_);
    bytes_ = cursors + store_.PutContext([&](const PageSink& sink) { processor_.Save(sink); });
    store_.Prune();
  });
  for (const auto& source : sources_) source->OnSaved();
  saved_at_ = Clock::now();
  not_before_ = start + kWorkForSave * (saved_at_ - start);
  inputs_ = service_.metrics.status().inputs;
  delivered_ = service_.metrics.status().delivered;
}

}  // namespace neuropulse
