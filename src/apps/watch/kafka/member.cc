#include "apps/watch/kafka/member.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

namespace neuropulse::kafka {

Member::Member(const ServiceContext& service, TrafficProcessor& processor, CheckedParser& parser,
               Role role)
    : service_(service),
      processor_(processor),
      parser_(parser),
      role_(role),
      group_(service.settings, service.settings.group + (role == kKeyless ? "-keyless" : ""),
             service.metrics, [this](bool is_gain, const std::vector<int32_t>& numbers) {
               Change(is_gain, numbers);
             }) {}

void Member::Change(bool is_gain, const std::vector<int32_t>& numbers) {
  const std::string said = fmt::format("{}: {}", group_.url(), is_gain ? "took" : "gave up");
  Log& log = service_.metrics.log();
  if (role_ == kKeyed) {
    log.Write(fmt::format("{} the partitions {}", said, fmt::join(numbers, ", ")));
  } else if (std::ranges::count(numbers, 0) > 0) {
    log.Write(fmt::format("{} the messages without a key, in the group {}", said, group_.name()));
  }
  for (const int32_t number : numbers)
    is_gain ? void(owned_.insert(number)) : void(owned_.erase(number));
  CloseUnplanned();
  plan_at_ = {};
}

// A key has the same partition in two topics only if they have equally many. A producer spreads
// messages without a key over all partitions, so they need their own group unless there is one.
std::map<int32_t, Member::Layout> Member::Plan() const {
  const std::vector<int32_t>& counts = group_.counts();
  const int32_t most = std::ranges::max(counts);
  const bool is_whole = role_ == kKeyless || std::ranges::any_of(counts, [&](int32_t count) {
                          return count > 0 && count < most;
                        });
  const Selection selection{
      .keyed = role_ == kKeyed,
      .keyless = role_ == kKeyless || most == 1 || service_.settings.keyless == "partition"};
  std::map<int32_t, Layout> plan;
  for (size_t topic = 0; topic < counts.size(); ++topic) {
    for (int32_t number = 0; number < counts[topic]; ++number) {
      const int32_t shard = is_whole ? 0 : number;
      if (!owned_.contains(shard)) continue;
      plan[shard].partitions.push_back({group_.topics()[topic], number});
      plan[shard].selection = selection;
    }
  }
  return plan;
}

void Member::CloseUnplanned() {
  constexpr auto kPatience = std::chrono::seconds(3);
  const std::map<int32_t, Layout> plan = Plan();
  const auto is_unplanned = [&](const auto& open) {
    return !plan.contains(open.first) || plan.at(open.first) != open.second;
  };
  if (std::erase_if(layouts_, is_unplanned) == 0) return;
  for (auto& [number, shard] : shards_) shard.Flush(/*is_last=*/!layouts_.contains(number));
  processor_.flow_log().Drain(kPatience);
  noted_.clear();
  if (service_.outbox.Drain(kPatience) && !group_.has_lost_all()) group_.SendAndWait(Progress());
  for (auto& [number, shard] : shards_) {
    if (!layouts_.contains(number)) shard.Close();
  }
  std::erase_if(shards_, [&](const auto& entry) { return !layouts_.contains(entry.first); });
  if (shards_.empty()) fetcher_.reset();
}

// Returns whether the brokers gave all that it needed.
bool Member::OpenPlanned() {
  const std::map<int32_t, Layout> plan = Plan();
  if (role_ == kKeyed && !plan.empty() && !group_.NoteStarts()) return false;
  const size_t before = shards_.size();
  size_t partitions = 0;
  for (const auto& [number, layout] : plan) {
    partitions += layout.partitions.size();
    if (shards_.contains(number)) continue;
    const std::optional<std::vector<Extent>> extents = group_.Find(layout.partitions);
    if (!extents) continue;
    shards_.try_emplace(number, service_, processor_, *extents, layout.selection, parser_);
    layouts_[number] = layout;
  }
  if (shards_.size() > before) {
    fetcher_ = std::make_shared<Fetcher>(service_.settings, partitions, service_.metrics);
    for (auto& [number, shard] : shards_) shard.Fetch(fetcher_);
  }
  return shards_.size() == plan.size();
}

bool Member::Read() {
  group_.Poll();
  bool has_more = false;
  for (auto& [number, shard] : shards_) has_more |= shard.Read();
  return has_more;
}

// Topics and partitions may be added at any time.
void Member::Tick(Clock::time_point now) {
  constexpr auto kBetweenPlans = std::chrono::seconds(10);
  constexpr auto kBetweenTries = std::chrono::seconds(2);
  if (fetcher_) fetcher_->Poll();
  if (!group_.Recovers()) {
    health_error_ = group_.health_error();
  } else if (fetcher_ && !fetcher_->Recovers()) {
    health_error_ = fetcher_->health_error();
  } else if (now >= plan_at_ && !is_stopping_) {
    const bool is_counted = group_.CountPartitions();
    CloseUnplanned();
    const bool is_open = is_counted && OpenPlanned();
    unanswered_ = is_open ? 0 : unanswered_ + 1;
    plan_at_ = Clock::now() + (is_open ? kBetweenPlans : kBetweenTries);
  } else {
    health_error_ = unanswered_ > 1 ? "the brokers do not give its partitions and offsets" : "";
  }
  for (auto& [number, shard] : shards_) shard.Tick(now);
}

void Member::Finish() {
  for (auto& [number, shard] : shards_) shard.Flush(/*is_last=*/true);
}

// An incident's first report is held for a moment. So what is committed is where each partition was
// a longer while ago.
void Member::Acknowledge(Clock::time_point now, bool is_last) {
  is_stopping_ = is_last;
  if (!service_.outbox.is_empty() || processor_.flow_log().is_writing()) return;
  if (is_last) return group_.SendAndWait(Progress());
  if (now - noted_at_ < Pacing::kHold + std::chrono::seconds(1)) return;
  group_.Send(std::exchange(noted_, Progress()));
  noted_at_ = now;
}

Commits Member::Progress() const {
  Commits commits;
  for (const auto& [number, shard] : shards_) shard.AddProgress(commits);
  return commits;
}

bool Member::has_left_keyless() const {
  return std::ranges::any_of(shards_,
                             [](const auto& entry) { return entry.second.has_left_keyless(); });
}

}  // namespace neuropulse::kafka
