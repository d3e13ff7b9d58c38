#include "features/host_context.h"

#include <algorithm>
#include <cmath>

#include "features/services.h"
#include "net/protocols.h"

namespace neuropulse {
namespace {

using std::chrono::duration_cast;
using std::chrono::hours;

// By then, even the long window has decayed to 0.25%.
constexpr Ticks kForgotten = hours(12);

// Rates the entries of any table.
struct EntryWorth {
  Ticks time;
  Ticks watermark;

  float operator()(const auto& entry) const {
    return entry.used_at() < watermark - kForgotten - hours(1) ? -1 : entry.Worth(time);
  }
};

// Only a handshake shows that a stranger's address is its own. Within the site, any answer does.
bool Confirms(const FlowUpdate& update, const FlowSummary& summary, bool is_home) {
  return !summary.lacks_data() && (is_home || update.flow.protocol == kTcp);
}

Rank RankOf(bool is_home, bool is_confirmed) {
  if (is_home) return is_confirmed ? Rank::kHome : Rank::kUnconfirmedHome;
  return is_confirmed ? Rank::kStranger : Rank::kUnconfirmedStranger;
}

// A few flows before a long pause are no part of what follows it.
void EndAfterPause(Streak& streak, const CounterStep& step, Ticks time) {
  constexpr uint32_t kFewFlows = 16;
  if (streak.flows < kFewFlows && step.before < time - hours(1)) streak = {};
}

void AddIfWithoutData(Streak& streak, const FlowUpdate& update, const FlowSummary& summary,
                      const CounterStep& peer) {
  if (!summary.lacks_data()) return streak.AddUnlike();
  streak.Add(update, summary, peer.before < duration_cast<Ticks>(streak.first));
}

// A resolver or a proxy also carries the host's ordinary traffic, which differs in size.
void AddToChannel(Streak& streak, const FlowUpdate& update, const FlowSummary& summary) {
  if (streak.flows > 0 && update.is_first() && IsRelay(summary.service)) {
    constexpr float kLikeFactor = 1.3F;
    const float usual = streak.ip_bytes / static_cast<float>(streak.flows);
    const auto size = static_cast<float>(update.source().ip_bytes);
    if (size > usual * kLikeFactor || usual > size * kLikeFactor) {
      streak.AddUnlike();
      if (streak.flows > 0) return;
    }
  }
  streak.Add(update, summary, /*is_new_peer=*/false);
}

}  // namespace

// The shares are about those that a large office needs. They add up to more than the budget, since
// the tables seldom fill together.
HostContext::HostContext(const HomeNetworks& home, MemoryBudget& budget, size_t unconfirmed)
    : home_(home),
      sources_(BoundedTable<entries::Source>::WithShare(0.05, unconfirmed, budget)),
      targets_(BoundedTable<entries::Target>::WithShare(0.09, unconfirmed, budget)),
      pairs_(BoundedTable<entries::Pair>::WithShare(0.33, unconfirmed * 3 / 2, budget)),
      sweeps_(BoundedTable<entries::Sweep>::WithShare(0.08, unconfirmed, budget)),
      servers_(BoundedTable<entries::Server>::WithShare(0.065, unconfirmed, budget)),
      channels_(BoundedTable<entries::Channel>::WithShare(0.43, unconfirmed * 3 / 2, budget)),
      intervals_(BoundedTable<IntervalStats>::WithShare(0.26, unconfirmed, budget)) {}

void HostContext::ForEachTable(auto& self, const auto& visit) {
  visit("sources", self.sources_);
  visit("targets", self.targets_);
  visit("pairs", self.pairs_);
  visit("sweeps", self.sweeps_);
  visit("servers", self.servers_);
  visit("channels", self.channels_);
  visit("intervals", self.intervals_);
}

const IntervalStats& HostContext::AddSample(uint64_t key, Rank rank, entries::Channel& channel,
                                            const FlowUpdate& update, const FlowSummary& summary,
                                            const auto& worth) {
  IntervalStats* intervals = &first_intervals_;
  if (channel.has_sample) intervals = &intervals_.At(key, rank, worth);
  // What is kept may be from before the channel was forgotten.
  if (!channel.has_sample || intervals->latest() != channel.sample.start) {
    *intervals = {};
    if (channel.has_sample) intervals->Add(channel.sample);
  }
  if (!update.is_last) return *intervals;
  channel.has_sample = true;
  channel.sample = {update.flow.start, 1000 * summary.seconds, summary.sent.payload_bytes,
                    summary.received.payload_bytes};
  intervals->Add(channel.sample);
  return *intervals;
}

// `update` has the unseen client as its source. Replies that pass are counted as that client's
// flows, so these limits admit a steady rate, and leave the rest of a reflection flood as it is.
bool HostContext::IsOrdinaryReply(const FlowUpdate& update) {
  constexpr float kMostServers = 15;
  constexpr float kMostFlows = 1000;
  // A reflector sends no data over TCP.
  if (update.flow.protocol == kTcp && update.target().payload_bytes > 0) return true;
  const auto time = duration_cast<Ticks>(update.time());
  const auto* sweep = sweeps_.Find(hash_(WordsOf(update.source().address, {}, ServiceOf(update))));
  return sweep == nullptr || (sweep->At({Sum::kHosts, kShort}, time) < kMostServers &&
                              sweep->At({Sum::kFlows, kShort}, time) < kMostFlows);
}

// Whether it has data, and neither the breadth of a scan nor the volume of a flood.
bool HostContext::IsOrdinaryRequest(const FlowUpdate& update, const FlowSummary& seen) {
  constexpr float kMostTargets = 8;
  constexpr float kMostFlows = 200;
  const FlowEnd& from = update.source();
  const Address& to = update.target().address;
  if (from.payload_bytes == 0 || IsGroupAddress(to)) return false;
  // Data after a SYN shows that the SYN was answered.
  if (seen.has_syn && from.packets > 1 && update.flow.state != FlowState::kUnknown) return true;
  const auto time = duration_cast<Ticks>(update.time());
  const auto* sweep = sweeps_.Find(hash_(WordsOf(from.address, {}, ServiceOf(update))));
  const auto* pair = pairs_.Find(hash_(WordsOf(from.address, to, 0)));
  const auto* target = targets_.Find(hash_(WordsOf({}, to, 0)));
  return (sweep == nullptr || sweep->At({Sum::kHosts, kLong}, time) < kMostTargets) &&
         (pair == nullptr || pair->At({Sum::kPorts, kLong}, time) < kMostTargets) &&
         (target == nullptr || target->At({Sum::kFlows, kShort}, time) < kMostFlows);
}

// At a sensor that sees one direction, all traffic looks unanswered or unrequested. What could be
// ordinary is then taken to have had its other half.
FlowSummary HostContext::Summarise(FlowUpdate& update) {
  const FlowSummary seen(update);
  const bool crosses_border =
      home_.Holds(update.source().address) != home_.Holds(update.target().address);
  if (!visibility_.Add(update, seen, crosses_border)) return seen;
  if (!IsLoneReply(update)) return FlowSummary(update, IsOrdinaryRequest(update, seen));
  update.is_reversed = false;
  if (IsOrdinaryReply(update)) return FlowSummary(update, /*is_one_way=*/true);
  update.is_reversed = true;
  return seen;
}

FlowContext HostContext::Add(FlowUpdate& update, const EventClock& clock) {
  constexpr Ticks kPauseInFlood = std::chrono::seconds(1);
  const FlowSummary summary = Summarise(update);
  const Address& from = update.source().address;
  const Address& to = update.target().address;
  const auto time = duration_cast<Ticks>(update.time());
  const EntryWorth worth{time, duration_cast<Ticks>(clock.watermark())};
  // An entry from the future was left by a wrong date, or before the clock stepped back.
  const auto future =
      duration_cast<Ticks>(std::max(clock.now(), update.end()) + EventClock::kTolerance);
  const auto entry = [&](auto& table, uint64_t key, Rank rank) -> auto& {
    auto& found = table.At(key, rank, worth);
    if (found.used_at() < time - kForgotten || found.used_at() > future) found = {};
    return found;
  };

  const uint64_t source_key = hash_(WordsOf(from, {}, 0));
  const uint64_t target_key = hash_(WordsOf({}, to, 0));
  const uint64_t pair_key = hash_(WordsOf(from, to, 0));
  const uint64_t sweep_key = hash_(WordsOf(from, {}, summary.service));
  const uint64_t server_key = hash_(WordsOf({}, to, summary.service));
  const uint64_t channel_key = hash_(WordsOf(from, to, summary.service));
  const std::array keys = {source_key, target_key,  pair_key,   sweep_key,
                           server_key, channel_key, channel_key};
  size_t next = 0;
  ForEachTable(*this,
               [&](const char* /*name*/, auto& table) { table.PrefetchBucket(keys[next++]); });
  next = 0;
  ForEachTable(*this,
               [&](const char* /*name*/, auto& table) { table.PrefetchEntry(keys[next++]); });

  const bool is_home = home_.Holds(from);
  const entries::Source* known = sources_.Find(source_key);
  const bool is_confirmed =
      Confirms(update, summary, is_home) || (known != nullptr && known->is_confirmed);
  const Rank rank = RankOf(is_home, is_confirmed);
  entries::Source& source = entry(sources_, source_key, rank);
  entries::Target& target = entry(targets_, target_key, rank);
  entries::Pair& pair = entry(pairs_, pair_key, rank);
  entries::Sweep& sweep = entry(sweeps_, sweep_key, rank);
  entries::Server& server = entry(servers_, server_key, rank);
  entries::Channel& channel = entry(channels_, channel_key, rank);
  source.is_confirmed = is_confirmed;

  const CounterStep source_step = source.Add(update, summary);
  const CounterStep target_step = target.Add(update, summary);
  const CounterStep pair_step = pair.Add(update, summary);
  const CounterStep sweep_step = sweep.Add(update, summary);
  const CounterStep server_step = server.Add(update, summary);
  const CounterStep channel_step = channel.Add(update, summary);
  source.AddDistinct(Sum::kHosts, source_step, pair_step);
  source.AddDistinct(Sum::kPorts, source_step, sweep_step);
  target.AddDistinct(Sum::kHosts, target_step, pair_step);
  target.AddDistinct(Sum::kPorts, target_step, server_step);
  pair.AddDistinct(Sum::kPorts, pair_step, channel_step);
  sweep.AddDistinct(Sum::kHosts, sweep_step, channel_step);
  server.AddDistinct(Sum::kHosts, server_step, channel_step);
  if (summary.lacks_data()) {
    pair.AddDistinct(Sum::kFailedTargets, pair_step, channel_step);
    sweep.AddDistinct(Sum::kFailedTargets, sweep_step, channel_step);
  }

  sweep.like.Add(update, summary);
  server.like.Add(update, summary);

  if (update.is_first()) EndAfterPause(channel.streak, channel_step, time);
  EndAfterPause(sweep.streak, sweep_step, time);
  EndAfterPause(pair.streak, pair_step, time);
  if (target_step.before < time - kPauseInFlood) target.streak = {};
  AddToChannel(channel.streak, update, summary);
  AddIfWithoutData(sweep.streak, update, summary, channel_step);
  AddIfWithoutData(pair.streak, update, summary, channel_step);
  AddIfWithoutData(target.streak, update, summary, pair_step);

  const float since_lookup =
      source.lookup != entries::Source::kNoLookup
          ? std::abs(std::chrono::duration<float>(update.flow.start - source.lookup).count())
          : kMissing;
  if (summary.service == kDnsService) source.lookup = update.time();
  const entries::Source* acting = sources_.Find(hash_(WordsOf(to, {}, 0)));
  const bool acts = acting != nullptr && acting->used_at() >= time - kForgotten;
  return {update,
          summary,
          source,
          target,
          pair,
          sweep,
          server,
          channel,
          AddSample(channel_key, rank, channel, update, summary, worth),
          since_lookup,
          acts ? acting->At({Sum::kFlows, kLong}, time) : 0};
}

size_t HostContext::evicted() const {
  size_t sum = 0;
  ForEachTable(*this, [&](const char* /*name*/, const auto& table) { sum += table.evicted(); });
  return sum;
}

double HostContext::fill() const {
  double most = 0;
  ForEachTable(
      *this, [&](const char* /*name*/, const auto& table) { most = std::max(most, table.fill()); });
  return most;
}

void HostContext::Save(const PageSink& sink) const {
  sink("hash", ToColumns(std::vector{hash_}));
  sink("visibility", visibility_.Save());
  for (const Rank rank : kRanksFromHighest)
    ForEachTable(*this, [&](const char* name, const auto& table) { table.Save(name, rank, sink); });
}

void HostContext::Load(std::string_view table, const Columns& page, Microseconds now) {
  if (table == "hash") hash_ = FromColumns<SeededHash>(page).at(0);
  if (table == "visibility") visibility_.Load(page);
  ForEachTable(*this, [&](const char* name, auto& own) {
    if (table == name) own.Load(page, EntryWorth{duration_cast<Ticks>(now), {}});
  });
}

}  // namespace neuropulse
