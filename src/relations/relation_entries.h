// What the tables of relations hold. Each entry is plain data, which the store keeps by field.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <string>
#include <string_view>

#include "neuropulse/relations.h"
#include "relations/call_history.h"

namespace neuropulse {

// What has been seen in any call of a relation. The store keeps these bits, so each stays in place.
enum class Sign : uint8_t {
  kTls,
  kHttp,
  kOtherService,  // The sensor recognised another protocol.
  kPlainData,     // A connection was seen from its start, and its data was not recognised.
  kGivesName,     // In SNI or Host.
  kGivesNoName,
  kLookedUp,  // DNS gave the address.
  kPost,
  kGet,
  kReferrer,
  kNoAgent,
  kOldAgent,
  kBrowserAgent,
  kProgramAgent,
  kAnswered,
};

struct Signs {
  uint32_t bits = 0;

  void Add(Sign sign) { bits |= 1U << static_cast<int>(sign); }
  bool Has(Sign sign) const { return (bits >> static_cast<int>(sign) & 1) != 0; }
};

// What a host's relations are counted by, once in each hour in which they call.
enum class Trait : uint8_t {
  kAny,
  kNameless,
  kFamiliar,
  kFailing,
  kSteadyNameless,
  kSteadyUnfamiliar,
};
inline constexpr size_t kTraits = 6;

// A count over the last hour or two, which needs no decay.
struct HourlyCount {
  int32_t hour = 0;
  uint16_t now = 0;
  uint16_t before = 0;

  void Add(int32_t at) {
    constexpr int32_t kLatest = 24;  // Hours by which a long flow may be logged late.
    if (at < hour - 1 && at >= hour - kLatest) return;
    if (at > hour || at < hour - 1) *this = {at, 0, at == hour + 1 ? now : uint16_t{0}};
    uint16_t& count = at == hour ? now : before;
    count += count < UINT16_MAX ? 1 : 0;
  }
  float At(int32_t at) const {
    if (at > hour) return at == hour + 1 ? now : 0;
    return std::max(now, before);
  }
};

// How many distinct values there were, by linear counting. It is exact for one, and ends near 250.
struct SmallSet {
  uint64_t bits = 0;
  uint32_t first = 0;
  uint32_t has_other = 0;

  void Add(uint32_t hash) {
    if (bits == 0) first = hash;
    has_other |= hash != first ? 1 : 0;
    bits |= uint64_t{1} << hash % 64;
  }
  float count() const {
    const float free = std::max(1.0F, static_cast<float>(64 - std::popcount(bits)));
    return std::max(has_other != 0 ? 2.0F : 0.0F, std::round(64 * std::log(64 / free)));
  }
};

struct Used {
  Ticks used = Ticks::min();

  Ticks used_at() const { return used; }
  // What a full table should keep: entries with much in them, and recent ones.
  float WorthOf(float content, Ticks time) const {
    return content / (1 + std::abs(SecondsOf(time - used)) / kWindowSeconds[kLong]);
  }
};

// Floats, since a sampled flow's are estimates anyway.
struct Volume {
  float packets = 0;  // These two are from the source.
  float ip_bytes = 0;
  float sent = 0;  // These two are payload.
  float received = 0;

  void Add(const Volume& other, float share) {
    packets += share * other.packets;
    ip_bytes += share * other.ip_bytes;
    sent += share * other.sent;
    received += share * other.received;
  }
};

// A margin of a score over its threshold. A score is never negative, so under the default threshold
// no margin is below -0.69.
inline constexpr float kNearThreshold = -0.4F;

// A relation with fewer calls shows no rhythm.
inline constexpr uint32_t kFewestCalls = 4;

// Every relation has one, from its first call on.
struct RelationEntry : Used {
  static constexpr size_t kLongestName = 80;

  Address source;
  Address address;  // The latest.
  RelationKind kind = RelationKind::kConnections;
  uint8_t protocol = 0;
  uint16_t port = 0;
  bool is_relayed = false;
  bool is_listed = false;  // It has matched a list of indicators.
  uint8_t name_size = 0;
  uint8_t target_size = 0;     // Of the end of the name that is the destination.
  uint8_t counted = 0;         // A bit for each Trait that `counted_hour` has had.
  uint8_t counted_before = 0;  // The same for the hour before it.
  std::array<char, kLongestName> name_text{};

  Microseconds first{};
  Microseconds last{};
  Call latest_call;
  uint32_t calls = 0;
  uint32_t flows = 0;
  uint32_t failed_flows = 0;
  uint32_t empty_flows = 0;
  Volume volume;
  Volume open_volume;  // What `volume` has of the flow that began at `open_start`.
  Microseconds open_start{};
  float longest = 0;          // The seconds of its longest flow.
  float longest_packets = 0;  // That the source sent in it.
  Signs signs;
  int32_t counted_hour = -1;
  uint64_t fingerprint = 0;  // A StableHash of the latest JA4, or else of the user agent.

  uint32_t scored_calls = 0;  // These three are of its last verdict.
  float scored_seconds = 0;
  float margin = -INFINITY;  // Of the score over the threshold.

  std::string_view name() const {
    return {name_text.data(), std::min<size_t>(name_size, kLongestName)};
  }
  std::string_view target() const {
    return name().substr(name().size() - std::min<size_t>(target_size, name().size()));
  }
  bool IsCounted(Trait trait) const { return (counted >> static_cast<int>(trait) & 1) != 0; }
  // Its host's count of the trait, without this relation's own part.
  HourlyCount OthersIn(HourlyCount count, Trait trait) const {
    const auto take_out = [&](uint16_t& from, int32_t hour) {
      const uint8_t bits = hour == counted_hour       ? counted
                           : hour == counted_hour - 1 ? counted_before
                                                      : 0;
      from -= from > 0 ? bits >> static_cast<int>(trait) & 1 : 0;
    };
    take_out(count.now, count.hour);
    take_out(count.before, count.hour - 1);
    return count;
  }
  // What it counts as if it calls by a timer, and its name is not familiar.
  Trait SteadyTrait() const {
    return target().empty() ? Trait::kSteadyNameless : Trait::kSteadyUnfamiliar;
  }
  bool IsValid() const { return kind <= RelationKind::kFailedLookups; }
  bool IsSuspect() const { return margin > kNearThreshold; }
  float seconds() const { return std::chrono::duration<float>(last - first).count(); }

  // One call is worth under 0.5, so that its eviction is not counted. A suspect stays longest.
  float Worth(Ticks time) const {
    const float content = std::min(static_cast<float>(calls) + longest / 300, 50.0F) / 8;
    return WorthOf(IsSuspect() ? 100 * content : content, time);
  }

  void Fields(const auto& visit) {
    visit("used_at", used);
    visit("source", source);
    visit("address", address);
    visit("kind", kind);
    visit("protocol", protocol);
    visit("port", port);
    visit("is_relayed", is_relayed);
    visit("is_listed", is_listed);
    visit("name_size", name_size);
    visit("target_size", target_size);
    visit("counted", counted);
    visit("counted_before", counted_before);
    visit("name", name_text);
    visit("first", first);
    visit("last", last);
    visit("latest_call", latest_call);
    visit("calls", calls);
    visit("flows", flows);
    visit("failed_flows", failed_flows);
    visit("empty_flows", empty_flows);
    visit("volume", volume);
    visit("open_volume", open_volume);
    visit("open_start", open_start);
    visit("longest", longest);
    visit("longest_packets", longest_packets);
    visit("signs", signs);
    visit("counted_hour", counted_hour);
    visit("fingerprint", fingerprint);
    visit("scored_calls", scored_calls);
    visit("scored_seconds", scored_seconds);
    visit("margin", margin);
  }
};

// Most relations have one call, so the rest is kept apart, and only from the second call on.
struct HistoryEntry : Used {
  CallHistory calls;
  std::array<Address, 4> earlier_addresses{};  // The latest first. Those not in use are ::.
  SmallSet addresses;

  // These are of lookups. A name counts unless it is among the last few.
  std::array<uint16_t, 16> recent_names{};
  uint32_t names = 0;
  uint32_t odd_types = 0;  // Questions for anything but an address or a service.
  float name_letters = 0;
  float name_bits = 0;

  bool IsValid() const { return calls.IsValid(); }
  float Worth(Ticks time) const {
    return WorthOf(static_cast<float>(std::min(calls.active_slots(), 50U)) / 8, time);
  }

  void Fields(const auto& visit) {
    visit("used_at", used);
    calls.Fields(visit);
    visit("earlier_addresses", earlier_addresses);
    visit("addresses", addresses);
    visit("recent_names", recent_names);
    visit("names", names);
    visit("odd_types", odd_types);
    visit("name_letters", name_letters);
    visit("name_bits", name_bits);
  }
};

// One host that calls out.
struct CallerEntry : Used {
  Microseconds first = Microseconds::max();
  Microseconds last_answer = Microseconds::min();  // From DNS, with an address.
  SmallSet unanswered;  // The relations whose TCP has failed since a new flow was last answered.
  bool shows_content = false;  // The sensor has recognised a protocol in its flows.
  std::array<HourlyCount, kTraits> relations{};
  HourlyCount asked_domains;
  HourlyCount failed_domains;
  HourlyCount random_domains;

  float Worth(Ticks time) const { return WorthOf(relations[0].At(relations[0].hour) / 8, time); }

  void Fields(const auto& visit) {
    visit("used_at", used);
    visit("first", first);
    visit("last_answer", last_answer);
    visit("unanswered", unanswered);
    visit("shows_content", shows_content);
    visit("relations", relations);
    visit("asked_domains", asked_domains);
    visit("failed_domains", failed_domains);
    visit("random_domains", random_domains);
  }
};

// What several relations have in common. For a destination, the items are its ports. For a
// fingerprint, they are its familiar destinations. For one host's port, `peers` are the relations.
struct SharedEntry : Used {
  SmallSet hosts;
  SmallSet items;
  HourlyCount peers;

  float Worth(Ticks time) const {
    return WorthOf(static_cast<float>(std::popcount(hosts.bits) + peers.now) / 32, time);
  }

  void Fields(const auto& visit) {
    visit("used_at", used);
    visit("hosts", hosts);
    visit("items", items);
    visit("peers", peers);
  }
};

inline int32_t HourOf(Microseconds time) {
  return static_cast<int32_t>(time / std::chrono::hours(1));
}

// All that is known around one relation. Entries that were evicted are empty.
struct RelationContext {
  const RelationEntry& relation;
  const HistoryEntry& history;
  const CallerEntry& caller;
  const SharedEntry& destination;
  const SharedEntry& fingerprint;
  const SharedEntry& port;
  const CallerEntry& destination_as_caller;
  bool is_from_home;
};

}  // namespace neuropulse
