#include "telemetry/metrics.h"

#include <fmt/format.h>

#include "io/text.h"

namespace neuropulse {

const std::array<LossKind, kLosses>& LossKinds() {
  static constexpr auto kKinds = std::to_array<LossKind>(
      {{"capture", "buffer_full", "packets were dropped, since they came too fast"},
       {"capture", "interface", "packets were dropped by the interface or its driver"},
       {"capture", "bad_packet", "packets with a bad header were skipped"},
       {"meter", "table_full", "flows were ended early, since too many were open"},
       {"parse", "bad_line", "bad lines were skipped"},
       {"follow", "file_gone",
        "files were gone before their end was seen, or may have been missed"},
       {"netflow", "buffer_full", "datagrams were dropped by the kernel, since they came too fast"},
       {"netflow", "queue_full", "datagrams were dropped, since they came too fast"},
       {"netflow", "unknown_exporter",
        "datagrams were refused, since their sender is no allowed exporter"},
       {"netflow", "bad_datagram", "bad datagrams were skipped"},
       {"netflow", "no_template", "sets of records were skipped"},
       {"netflow", "templates_full", "templates were forgotten, since there were too many"},
       {"netflow", "not_a_flow", "records were skipped"},
       {"netflow", "sequence_gap", "records were lost, as their exporter's sequence numbers show"},
       {"kafka", "expired", "messages were deleted by the broker before they were read"},
       {"kafka", "sensors_full", "sensors were forgotten, since there were too many"},
       {"context", "table_full", "entries of hosts were evicted, since the tables were full"},
       {"incidents", "table_full", "incidents were closed early, since too many were open"},
       {"output", "store_full", "reports were deleted from the store before an output took them"},
       {"output", "flows_full", "flows were not logged, since their file takes nothing"}});
  return kKinds;
}

void Metrics::Drop(Loss loss, uint64_t count, std::string_view example) {
  status_.losses[static_cast<size_t>(loss)] += count;
  Unlogged& unlogged = unlogged_[static_cast<size_t>(loss)];
  if (unlogged.count == 0) unlogged.example = example;
  unlogged.count += count;
}

void Metrics::DropUpTo(Loss loss, uint64_t total) {
  Drop(loss, total - status_.losses[static_cast<size_t>(loss)]);
}

void Metrics::LogDrops(Clock::time_point now, bool is_last) {
  for (size_t i = 0; i < kLosses; ++i) {
    Unlogged& unlogged = unlogged_[i];
    if (unlogged.count == 0 ||
        (!is_last && unlogged.logged_at && now - *unlogged.logged_at < Log::kBetweenRepeats))
      continue;
    log_.Write(fmt::format("warning: {}: {}{}", LossKinds()[i].text, Count(unlogged.count),
                           unlogged.example.empty() ? "" : "; the first: " + unlogged.example));
    unlogged = {.logged_at = now};
  }
}

void Metrics::SetHealthError(const std::string& what, const std::string& text) {
  if (status_.health_errors.insert_or_assign(what, text).second) log_.ResetTopic(what);
  log_.WriteSeldom(what, "warning: " + text);
}

void Metrics::ClearHealthError(const std::string& what) {
  if (status_.health_errors.erase(what) > 0) log_.Write(what + ": it works again");
}

}  // namespace neuropulse
