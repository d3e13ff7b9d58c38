#include "relations/relation_table.h"

#include <absl/container/flat_hash_set.h>
#include <fmt/format.h>

#include <algorithm>
#include <chrono>

#include "base/stable_hash.h"
#include "net/names.h"
#include "relations/flow_calls.h"

namespace neuropulse {
namespace {

using std::chrono::duration_cast;

constexpr Ticks kKeptFor = std::chrono::days(35);
constexpr size_t kUnconfirmed = 16'384;
// A host that calls this often is taken to be real, even if it is never answered.
constexpr uint32_t kCallsToConfirm = 3;

uint64_t DestinationHash(const RelationEntry& relation) {
  if (relation.kind == RelationKind::kFailedLookups) return 0;
  return relation.target().empty() ? StableHash(relation.address) : StableHash(relation.target());
}

// Lookups are one relation, whichever resolver and transport they take.
uint64_t ServiceWord(const RelationEntry& relation) {
  if (relation.kind != RelationKind::kConnections)
    return static_cast<uint64_t>(relation.kind) << 32;
  return uint64_t{relation.protocol} << 16 | relation.port;
}

void SetName(std::string_view name, size_t target_size, RelationEntry& relation) {
  name = name.substr(name.size() - std::min(name.size(), RelationEntry::kLongestName));
  std::ranges::copy(name, relation.name_text.begin());
  relation.name_size = name.size();
  relation.target_size = std::min(target_size, name.size());
}

// Hosts talk to themselves, and with IPv6 to their neighbours under public addresses.
bool IsLocal(const Address& from, const Address& to) {
  const size_t bits = to.is_v4() ? 128 : 64;
  return IsLoopbackOrUnset(to) || FirstBits(from, bits) == FirstBits(to, bits);
}

// With IPv6, a host of the site may ask its router for names from a public address.
bool IsInbound(const Address& from, const Address& to, const HomeNetworks& home) {
  constexpr uint8_t kFirstLocal = 0xFC;
  return !home.Holds(from) && home.Holds(to) && to.bytes[0] < kFirstLocal;
}

// Reverse lookups and names on the local link have no owner outside.
bool HasOwner(const std::string& query) {
  return query.find('.') != std::string::npos && !query.ends_with(".arpa") &&
         !query.ends_with(".local");
}

// A, PTR, AAAA, SRV, SVCB and HTTPS, or a type that the log does not give.
bool IsUsualType(uint16_t type) {
  return std::ranges::count(std::array{0, 1, 12, 28, 33, 64, 65}, type) > 0;
}

}  // namespace

// Rates the entries of any table.
struct RelationTable::Worth {
  Ticks time;
  Ticks watermark;

  float operator()(const auto& entry) const {
    return entry.used_at() < watermark - kKeptFor ? -1 : entry.Worth(time);
  }
};

// What the parts of one Add() share.
struct RelationTable::Step {
  const FlowUpdate& update;
  const FlowSummary& summary;
  const NameKnowledge& knowledge;
  const FlowEnd& from;
  const FlowEnd& to;
  bool is_home;
  Worth worth;
  CallerEntry* caller = nullptr;

  Rank RankOf(const RelationEntry* relation) const {
    const bool is_answered = !summary.lacks_data() && (is_home || update.flow.protocol == kTcp);
    if (is_answered || (relation != nullptr && relation->calls >= kCallsToConfirm))
      return is_home ? Rank::kHome : Rank::kStranger;
    return is_home ? Rank::kUnconfirmedHome : Rank::kUnconfirmedStranger;
  }

  // Long flows are logged late, so an entry from the near future stays.
  template <typename Entry>
  Entry& Use(BoundedTable<Entry>& table, uint64_t key, const RelationEntry* relation) const {
    Entry& entry = table.At(key, RankOf(relation), worth);
    if (entry.used < worth.time - kKeptFor || entry.used > worth.time + kKeptFor) entry = {};
    entry.used = std::max(entry.used, worth.time);
    return entry;
  }
};

uint64_t RelationId(const RelationEntry& relation) {
  Random id(StableHash(relation.source));
  id.Mix(DestinationHash(relation));
  id.Mix(ServiceWord(relation));
  return id.Next();
}

uint64_t TargetHash(const RelationEntry& relation) { return DestinationHash(relation); }

RelationTable::RelationTable(const HomeNetworks& home, MemoryBudget& budget)
    : home_(home),
      relations_(BoundedTable<RelationEntry>::WithShare(0.55, kUnconfirmed, budget)),
      histories_(BoundedTable<HistoryEntry>::WithShare(0.3, kUnconfirmed / 4, budget)),
      callers_(BoundedTable<CallerEntry>::WithShare(0.03, kUnconfirmed / 4, budget)),
      shared_(BoundedTable<SharedEntry>::WithShare(0.12, kUnconfirmed, budget)) {}

void RelationTable::ForEachTable(auto& self, const auto& visit) {
  visit("relation_callers", self.callers_);
  visit("relations", self.relations_);
  visit("relation_histories", self.histories_);
  visit("relation_shares", self.shared_);
}

uint64_t RelationTable::KeyOf(const RelationEntry& relation) const {
  SeededHash::Words words = WordsOf(relation.source, {}, ServiceWord(relation));
  words[2] = DestinationHash(relation);
  return hash_(words);
}

uint64_t RelationTable::DestinationKey(const RelationEntry& relation) const {
  return hash_({DestinationHash(relation), static_cast<uint64_t>(relation.kind), 0, 0, 1});
}

uint64_t RelationTable::FingerprintKey(const RelationEntry& relation) const {
  return hash_({relation.fingerprint, 0, 0, 0, 2});
}

uint64_t RelationTable::PortKey(const RelationEntry& relation) const {
  return hash_(WordsOf(relation.source, {}, ServiceWord(relation) << 8 | 3));
}

RelationEntry& RelationTable::Open(const RelationEntry& wanted, const Step& step) {
  key_ = KeyOf(wanted);
  if (touched_.empty() || touched_.back() != key_) touched_.push_back(key_);
  RelationEntry& relation = step.Use(relations_, key_, relations_.Find(key_));
  if (relation.flows == 0) {
    const Ticks used = relation.used;
    relation = wanted;
    relation.used = used;
  } else if (relation.kind == RelationKind::kFailedLookups) {
    SetName(wanted.name(), wanted.target_size, relation);
  } else if (!relation.name().empty() && relation.name() != wanted.name()) {
    SetName(std::string(CommonEnd(relation.name(), wanted.name())), wanted.target_size, relation);
  }
  relation.first = std::min(relation.first, wanted.first);
  relation.last = std::max(relation.last, wanted.last);
  return relation;
}

void RelationTable::Count(RelationEntry& relation, Trait trait) {
  if (relation.IsCounted(trait)) return;
  relation.counted |= 1 << static_cast<int>(trait);
  if (CallerEntry* caller = callers_.Find(CallerKey(relation.source)))
    caller->relations[static_cast<size_t>(trait)].Add(relation.counted_hour);
}

// Once in each hour, which also renews what was evicted.
void RelationTable::Share(RelationEntry& relation, const Step& step) {
  const int32_t hour = HourOf(relation.last);
  relation.counted_before = hour == relation.counted_hour + 1 ? relation.counted : 0;
  relation.counted_hour = hour;
  relation.counted = 0;
  SharedEntry& destination = step.Use(shared_, DestinationKey(relation), &relation);
  destination.hosts.Add(StableHash(relation.source));
  destination.items.Add(Random(ServiceWord(relation)).Next());
  if (relation.kind != RelationKind::kConnections) return;

  Count(relation, Trait::kAny);
  if (!relation.target().empty() &&
      step.knowledge.FamiliarityOf(relation.target()) == Familiarity::kPopular)
    Count(relation, Trait::kFamiliar);
  if (relation.target().empty()) {
    Count(relation, Trait::kNameless);
    step.Use(shared_, PortKey(relation), &relation).peers.Add(relation.counted_hour);
  }
  ShareFingerprint(relation, step);
}

void RelationTable::ShareFingerprint(const RelationEntry& relation, const Step& step) {
  if (relation.fingerprint == 0) return;
  SharedEntry& fingerprint = step.Use(shared_, FingerprintKey(relation), &relation);
  fingerprint.hosts.Add(StableHash(relation.source));
  if (relation.IsCounted(Trait::kFamiliar)) fingerprint.items.Add(DestinationHash(relation));
}

// Returns null at the first call.
HistoryEntry* RelationTable::AddCall(RelationEntry& relation, const Call& call, const Step& step) {
  HistoryEntry* history = nullptr;
  if (relation.calls > 0) {
    history = &step.Use(histories_, key_, &relation);
    // What is kept may be from before the relation was evicted.
    if (history->calls.empty() || history->calls.latest() != relation.latest_call.time) {
      *history = {{history->used}};
      history->calls.Add(relation.latest_call);
    }
    history->calls.Add(call);
  }
  if (relation.calls == 0 || call.time >= relation.latest_call.time) relation.latest_call = call;
  relation.calls += relation.calls < UINT32_MAX ? 1 : 0;
  return history;
}

void RelationTable::AddAddress(RelationEntry& relation, const Address& address, const Step& step) {
  const Address before = std::exchange(relation.address, address);
  HistoryEntry* history = before != address ? histories_.Find(key_) : nullptr;
  if (history == nullptr || history->used < step.worth.time) return;
  for (const Address& one : {before, address}) history->addresses.Add(StableHash(one));
  auto& earlier = history->earlier_addresses;
  auto* const gone = std::find(earlier.begin(), earlier.end() - 1, address);
  std::rotate(earlier.begin(), gone, gone + 1);
  earlier.front() = before;
}

void RelationTable::AddConnection(const Step& step, const NameJoin& names) {
  const Flow& flow = step.update.flow;
  RelationEntry wanted{.source = step.from.address,
                       .address = step.to.address,
                       .protocol = flow.protocol,
                       .port = IsIcmp(flow.protocol) ? step.from.port : step.to.port,
                       .first = flow.start,
                       .last = step.update.end()};
  // A request in the form for a proxy may ask for the very server that gets it.
  const bool is_own_address =
      flow.is_proxied && Address::Parse(flow.server_name) == step.to.address;
  if (!flow.server_name.empty() && &step.to == &flow.responder && !is_own_address) {
    SetName(flow.server_name, step.knowledge.DestinationOf(flow.server_name).size(), wanted);
    wanted.is_relayed = flow.is_proxied;
  }
  RelationEntry& relation = Open(wanted, step);
  const uint64_t fingerprint = relation.fingerprint;
  AddFlow(step.update, step.summary, relation);
  ForEachCall(step.update, step.summary, [&](const Call& call) { AddCall(relation, call, step); });
  AddAddress(relation, wanted.address, step);
  if (!relation.name().empty() && !relation.signs.Has(Sign::kLookedUp) && names.WasLookedUp(flow))
    relation.signs.Add(Sign::kLookedUp);

  if (HourOf(relation.last) > relation.counted_hour) {
    Share(relation, step);
  } else if (relation.fingerprint != fingerprint) {
    ShareFingerprint(relation, step);
  }
  if (!step.summary.failed()) {
    if (step.update.is_first()) step.caller->unanswered = {};
  } else if (flow.protocol == kTcp) {
    Count(relation, Trait::kFailing);
    step.caller->unanswered.Add(RelationId(relation));
  }
}

// `labels` are the part of the name that may carry data, or that an algorithm made.
RelationEntry& RelationTable::AddQuestion(const RelationEntry& wanted, const Event& event,
                                          std::string_view labels, const Step& step) {
  const auto& dns = std::get<DnsEvent>(event.content);
  RelationEntry& relation = Open(wanted, step);
  ++relation.flows;
  relation.failed_flows += dns.code.value_or(0) != 0 ? 1 : 0;
  if (dns.code) relation.signs.Add(Sign::kAnswered);
  // The flow's totals are shared among its questions.
  const float share = step.summary.new_share / static_cast<float>(step.update.flow.events.size());
  relation.volume.Add(VolumeOf(step.from, step.to), share);

  const auto letters = static_cast<float>(labels.size());
  HistoryEntry* history = AddCall(relation, {event.time, letters}, step);
  AddAddress(relation, wanted.address, step);
  if (history == nullptr) return relation;
  history->odd_types += IsUsualType(dns.type) ? 0 : 1;
  const auto name = static_cast<uint16_t>(StableHash(dns.query) | 1);
  if (std::ranges::count(history->recent_names, name) > 0) return relation;
  history->recent_names[history->names++ % history->recent_names.size()] = name;
  const float bits = step.knowledge.Randomness(labels);
  history->name_letters += letters;
  history->name_bits += std::isnan(bits) ? 0 : letters * bits;
  return relation;
}

void RelationTable::AddLookup(const Event& event, const DnsEvent& dns, const Step& step) {
  constexpr uint16_t kNoSuchDomain = 3;
  constexpr float kRandomBits = 5.5;
  CallerEntry& caller = *step.caller;
  if (!dns.addresses.empty()) caller.last_answer = std::max(caller.last_answer, event.time);
  if (!HasOwner(dns.query)) return;
  const std::string_view query = dns.query;
  const std::string_view domain = step.knowledge.DestinationOf(dns.query);
  RelationEntry wanted{.source = step.from.address,
                       .address = step.to.address,
                       .kind = RelationKind::kLookups,
                       .protocol = step.update.flow.protocol,
                       .port = step.to.port,
                       .is_relayed = true,
                       .first = event.time,
                       .last = event.time};
  SetName(query, domain.size(), wanted);
  RelationEntry& relation =
      AddQuestion(wanted, event, query.substr(0, query.size() - domain.size()), step);
  const int32_t hour = HourOf(relation.last);
  if (hour <= relation.counted_hour) return;
  Share(relation, step);

  // A name with a suffix that no registry has is a site's own, or a slip of its search list.
  caller.asked_domains.Add(hour);
  const Familiarity familiarity = step.knowledge.FamiliarityOf(domain);
  if ((familiarity != Familiarity::kUnknown && familiarity != Familiarity::kDynamic) ||
      !HasRegistry(dns.query))
    return;
  const std::string_view label = domain.substr(0, domain.find('.'));
  if (step.knowledge.Randomness(label) > kRandomBits) caller.random_domains.Add(hour);
  if (dns.code != kNoSuchDomain) return;
  caller.failed_domains.Add(hour);
  wanted.kind = RelationKind::kFailedLookups;
  AddQuestion(wanted, event, label, step);
}

std::span<const uint64_t> RelationTable::Add(const FlowUpdate& update, const FlowSummary& summary,
                                             const EventClock& clock, const NameJoin& names,
                                             const NameKnowledge& knowledge) {
  constexpr uint16_t kDnsPort = 53;
  touched_.clear();
  const Flow& flow = update.flow;
  const bool is_responder = CallerIsResponder(update);
  const FlowEnd& from = is_responder ? flow.responder : flow.originator;
  const FlowEnd& to = is_responder ? flow.originator : flow.responder;
  const bool has_lookups = to.port == kDnsPort && !flow.events.empty();
  const bool is_proxied = flow.is_proxied && !flow.server_name.empty();
  if (!has_lookups && !is_proxied && (home_.Holds(to.address) || IsLocal(from.address, to.address)))
    return {};
  if (IsInbound(from.address, to.address, home_)) return {};
  // The clock has not followed this date, so it is wrong, and must not erase a relation's past.
  if (clock.now() != Microseconds() && std::chrono::abs(update.time() - clock.now()) > kKeptFor)
    return {};
  // Replies and errors are no calls.
  if (IsGroupAddress(to.address) || (is_responder && to.packets == 0) ||
      (IsIcmp(flow.protocol) && !IsIcmpRequest(flow.protocol, from.port)))
    return {};

  Step step{update,
            summary,
            knowledge,
            from,
            to,
            home_.Holds(from.address),
            {duration_cast<Ticks>(update.time()), duration_cast<Ticks>(clock.watermark())}};
  CallerEntry& caller = step.Use(callers_, CallerKey(from.address), nullptr);
  step.caller = &caller;
  caller.first = std::min(caller.first, flow.start);
  caller.shows_content |= !flow.service.empty();
  if (!has_lookups) {
    AddConnection(step, names);
    return touched_;
  }
  for (const Event& event : flow.events) {
    if (const auto* dns = std::get_if<DnsEvent>(&event.content)) AddLookup(event, *dns, step);
  }
  // In the order of their first calls, since the keys differ from run to run.
  absl::flat_hash_set<uint64_t> seen;
  if (touched_.size() > 1)
    std::erase_if(touched_, [&](uint64_t key) { return !seen.insert(key).second; });
  return touched_;
}

RelationContext RelationTable::ContextOf(const RelationEntry& relation) {
  const auto found = []<typename Entry>(const Entry* entry) -> const Entry& {
    static const Entry none;
    return entry != nullptr ? *entry : none;
  };
  const HistoryEntry* history = histories_.Find(KeyOf(relation));
  if (history != nullptr && history->calls.latest() != relation.latest_call.time) history = nullptr;
  return {relation,
          found(history),
          found(callers_.Find(CallerKey(relation.source))),
          found(shared_.Find(DestinationKey(relation))),
          found(shared_.Find(FingerprintKey(relation))),
          found(shared_.Find(PortKey(relation))),
          found(callers_.Find(CallerKey(relation.address))),
          home_.Holds(relation.source)};
}

std::string RelationsEvictedText(size_t relations) {
  return fmt::format(
      "the table of relations was full, so {} of the least active were evicted; --memory sets the "
      "room",
      relations);
}

void RelationTable::Save(const PageSink& sink) const {
  sink("relation_hash", ToColumns(std::vector{hash_}));
  for (const Rank rank : kRanksFromHighest)
    ForEachTable(*this, [&](const char* name, const auto& table) { table.Save(name, rank, sink); });
}

void RelationTable::Load(std::string_view table, const Columns& page, Microseconds now) {
  if (table == "relation_hash") hash_ = FromColumns<SeededHash>(page).at(0);
  ForEachTable(*this, [&](const char* name, auto& own) {
    if (table == name) own.Load(page, Worth{duration_cast<Ticks>(now), {}});
  });
}

}  // namespace neuropulse
