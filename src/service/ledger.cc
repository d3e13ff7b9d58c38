#include "service/ledger.h"

#include <fmt/format.h>

#include "io/text.h"

namespace neuropulse {
namespace {

constexpr Clock::duration kBetweenMessages = std::chrono::minutes(1);

}  // namespace

const std::array<LossKind, kLosses>& LossKinds() {
  static constexpr auto kKinds = std::to_array<LossKind>(
      {{"capture", "buffer_full", "packets were dropped, since they came too fast"},
       {"capture", "bad_packet", "packets with a bad header were skipped"},
       {"meter", "table_full", "flows were ended early, since too many were open"},
       {"parse", "bad_line", "bad lines were skipped"},
       {"follow", "file_gone", "files were gone before their end was seen"},
       {"netflow", "buffer_full", "datagrams were dropped by the kernel, since they came too fast"},
       {"netflow", "queue_full", "datagrams were dropped, since they came too fast"},
       {"netflow", "unknown_exporter",
        "datagrams were refused, since their sender is no allowed exporter"},
       {"netflow", "bad_datagram", "bad datagrams were skipped"},
       {"netflow", "no_template", "sets of records were skipped"},
       {"netflow", "templates_full", "templates were forgotten, since there were too many"},
       {"netflow", "not_a_flow", "records were skipped"},
       {"kafka", "expired", "messages were deleted by the broker before they were read"},
       {"kafka", "sensors_full", "sensors were forgotten, since there were too many"},
       {"context", "table_full", "entries of hosts were shed, since the tables were full"},
       {"incidents", "table_full", "incidents were closed early, since too many were open"}});
  return kKinds;
}

void Ledger::SaySeldom(const std::string& topic, const std::string& text) {
  const Clock::time_point now = Clock::now();
  const auto [said, is_new] = topics_.try_emplace(topic, now);
  if (!is_new && now - said->second < kBetweenMessages) return;
  said->second = now;
  Say(text);
}

void Ledger::Drop(Loss loss, uint64_t count, std::string_view example) {
  status_.losses[static_cast<size_t>(loss)] += count;
  Unsaid& unsaid = unsaid_[static_cast<size_t>(loss)];
  if (unsaid.count == 0) unsaid.example = example;
  unsaid.count += count;
}

void Ledger::DropUpTo(Loss loss, uint64_t total) {
  Drop(loss, total - status_.losses[static_cast<size_t>(loss)]);
}

void Ledger::SayLosses(Clock::time_point now, bool is_last) {
  for (size_t i = 0; i < kLosses; ++i) {
    Unsaid& unsaid = unsaid_[i];
    if (unsaid.count == 0 ||
        (!is_last && unsaid.said_at && now - *unsaid.said_at < kBetweenMessages))
      continue;
    Say(fmt::format("warning: {}: {}{}", LossKinds()[i].text, Count(unsaid.count),
                    unsaid.example.empty() ? "" : "; the first: " + unsaid.example));
    unsaid = {.said_at = now};
  }
}

void Ledger::SetTrouble(const std::string& what, const std::string& text) {
  if (status_.troubles.insert_or_assign(what, text).second) topics_.erase(what);
  SaySeldom(what, "warning: " + text);
}

void Ledger::ClearTrouble(const std::string& what) {
  if (status_.troubles.erase(what) > 0) Say(what + ": it works again");
}

}  // namespace neuropulse
