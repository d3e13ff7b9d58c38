#include "relations/relation_features.h"

#include <algorithm>
#include <cmath>

#include "net/names.h"
#include "net/protocols.h"
#include "relations/ports.h"

namespace neuropulse {
namespace {

using enum Unit;

size_t ActiveHours(const RelationContext& around) {
  const auto open = static_cast<size_t>(std::min(around.relation.longest / 3600 + 1, 168.0F));
  return std::max(around.history.calls.ActiveHours(), open);
}

// A relation with what several features take from it.
struct RelationFacts : RelationContext {
  const Rhythm& rhythm;
  const NameKnowledge& knowledge;
  Sizes sent = history.calls.Sent();
  Sizes received = history.calls.Received();
  int32_t hour = HourOf(relation.last);
  bool is_lookup = relation.kind != RelationKind::kConnections;
  bool is_direct = !relation.is_relayed;
  // A proxy may be asked for an address.
  bool has_name = !relation.target().empty() && !Address::Parse(relation.target());
  // A log does not show the calls inside a long flow, which is taken to be active throughout.
  float slots = std::max(static_cast<float>(history.calls.active_slots()),
                         std::floor(relation.longest / 300));
  bool shows_calls = relation.calls >= kFewestCalls;
  bool fails = relation.IsCounted(Trait::kFailing) ||
               (!is_lookup && uint64_t{3} * relation.failed_flows >= relation.flows);
  PortUse port_use = UseOfPort(relation.protocol, relation.port);

  bool Has(Sign sign) const { return relation.signs.Has(sign); }

  // The place of the first of these that was seen.
  float FirstOf(std::initializer_list<Sign> signs) const {
    const auto* const found = std::ranges::find_if(signs, [&](Sign sign) { return Has(sign); });
    return found != signs.end() ? static_cast<float>(found - signs.begin()) : kMissing;
  }

  float Others(Trait trait) const {
    return relation.OthersIn(caller.relations[static_cast<size_t>(trait)], trait).At(hour);
  }

  // As a percentage of the host's other relations. A count would make every relation of a busy
  // host look harmless. Three more are assumed, so that one of one is not all.
  float ShareOf(Trait trait) const { return 100 * Others(trait) / (Others(Trait::kAny) + 3); }
};

struct Entry {
  RelationFeature feature;
  float (*value)(const RelationFacts&);
};

float If(bool is_known, auto value) { return is_known ? static_cast<float>(value) : kMissing; }

float Percent(auto part, auto whole) {
  return whole > 0 ? std::min(100.0F, 100 * static_cast<float>(part) / static_cast<float>(whole))
                   : kMissing;
}

// A recording's length would give its label away, so more than this is no further evidence.
float UpTo(auto value, float most) { return std::min(static_cast<float>(value), most); }

float Transport(const RelationFacts& f) {
  const uint8_t protocol = f.relation.protocol;
  return If(!f.is_lookup, protocol == kTcp ? 0 : protocol == kUdp ? 1 : 2);
}

float Content(const RelationFacts& f) {
  const float kind = f.FirstOf({Sign::kTls, Sign::kHttp, Sign::kOtherService, Sign::kPlainData});
  return kind == 3 && !f.caller.shows_content ? kMissing : kind;
}

float Fit(const RelationFacts& f) {
  const float content = Content(f);
  if (std::isnan(content) || !f.is_direct || f.relation.protocol != kTcp) return kMissing;
  const bool is_web = f.port_use == PortUse::kWeb;
  if (content == 3) return is_web ? 1 : 0;
  if (content == 2) return 0;
  if (is_web) return (content == 0) == (f.relation.port == 443) ? 0 : 2;
  return f.port_use == PortUse::kUnknown ? 3 : 0;
}

// No lookup means something only where the host's lookups are seen.
float LookedUp(const RelationFacts& f) {
  if (f.Has(Sign::kLookedUp)) return 0;
  const bool sees_dns = f.caller.last_answer >= f.relation.last - std::chrono::days(1);
  return If(sees_dns && f.is_direct, f.has_name ? 2 : 1);
}

// Without --home, a server with a public address is the destination of strangers' relations.
float Place(const RelationFacts& f) {
  if (f.is_from_home || !f.is_direct) return 0;
  const size_t bits = f.relation.source.is_v4() ? 120 : 48;
  const bool is_neighbour =
      FirstBits(f.relation.source, bits) == FirstBits(f.relation.address, bits);
  const float begun = f.destination_as_caller.relations[0].At(f.hour);
  return is_neighbour || begun > f.Others(Trait::kAny) ? 1 : 0;
}

std::string_view OwnLabel(const RelationEntry& relation) {
  return relation.target().substr(0, relation.target().find('.'));
}

RelationFeature Categorical(std::string_view name, std::string_view topic,
                            std::vector<Category> categories) {
  return {.name = name, .unit = kCategory, .topic = topic, .categories = std::move(categories)};
}

// clang-format off
std::vector<Entry> MakeEntries() { return {
  {Categorical("kind", "", {{"connections"}, {"lookups"}, {"failed lookups"}}),
   [](const RelationFacts& f) { return static_cast<float>(f.relation.kind); }},
  {Categorical("transport", "", {{"TCP"}, {"UDP"}, {"another one"}}), Transport},
  {Categorical("port", "port", {{"web"}, {"spare web"}, {"known"}, {"unknown", "no common service has this port"}}),
   [](const RelationFacts& f) { return If(f.is_direct, f.port_use); }},
  {Categorical("content", "content", {{"TLS"}, {"HTTP"}, {"another protocol"}, {"unrecognised", "its data is in no protocol that the sensor knows"}}),
   Content},
  {Categorical("fit", "content", {{"fits"}, {"neither on a web port", "it speaks neither HTTP nor TLS on a web port"},
                                  {"swapped", "{} on the web port that is not meant for it"},
                                  {"web on an unknown port", "{} on an unusual port"}}),
   Fit},
  {Categorical("given_name", "given name", {{"a name"}, {"none", "{} without a server name"}}),
   [](const RelationFacts& f) { return f.FirstOf({Sign::kGivesName, Sign::kGivesNoName}); }},
  {Categorical("lookup", "lookup", {{"looked up"}, {"bare address", "no DNS answer gave this address"},
                                    {"name not looked up", "it gives a name, but no DNS answer gave this address"}}),
   LookedUp},
  {Categorical("request", "request", {{"with a referrer"}, {"POST", "it sends POST requests without a referrer"}, {"GET"}}),
   [](const RelationFacts& f) { return f.FirstOf({Sign::kReferrer, Sign::kPost, Sign::kGet}); }},
  {Categorical("user_agent", "agent", {{"old", "its user agent is that of an obsolete browser"}, {"browser"}, {"program"},
                                       {"none", "its requests have no user agent"}}),
   [](const RelationFacts& f) {
     return f.FirstOf({Sign::kOldAgent, Sign::kBrowserAgent, Sign::kProgramAgent, Sign::kNoAgent});
   }},
  {Categorical("familiarity", "name", {{"unknown", "the domain is in no list of familiar ones"}, {"popular"}, {"organisation"},
                                       {"hosted", "anyone can rent a name under this domain"},
                                       {"dynamic DNS", "the name is from a dynamic DNS service"}}),
   [](const RelationFacts& f) {
     return f.has_name ? static_cast<float>(f.knowledge.FamiliarityOf(f.relation.target())) : kMissing;
   }},
  {Categorical("provider", "", {{"none"}, {"cloud"}, {"CDN"}, {"service"}}),
   [](const RelationFacts& f) { return If(f.is_direct, f.knowledge.ProviderOf(f.relation.address)); }},
  {Categorical("place", "", {{"outside"}, {"behind the sensor"}}), Place},
  {Categorical("answer", "", {{"answered"}, {"never"}}),
   [](const RelationFacts& f) { return f.Has(Sign::kAnswered) ? 0.0F : 1.0F; }},

  {{"domain_randomness", kCount, "spelling", "the domain is spelt like random letters", 5.5},
   [](const RelationFacts& f) {
     const std::string_view label = OwnLabel(f.relation);  // Any abbreviation looks random.
     return If(f.has_name && label.size() > 4, f.knowledge.Randomness(label));
   }},
  {{"suffix_share", kPercent, "suffix", "familiar domains seldom have this ending", 0, 0.3F},
   [](const RelationFacts& f) {
     const std::string target(f.relation.target());
     return If(f.has_name && HasRegistry(target), f.knowledge.SuffixShare(target));
   }},

  {{"calls", kCount},
   [](const RelationFacts& f) { return If(f.shows_calls, UpTo(f.relation.calls, 100)); }},
  {{"span", kMilliseconds},
   [](const RelationFacts& f) { return 1000 * UpTo(f.relation.seconds(), 4 * 3600); }},
  {{"active_slots", kCount},
   [](const RelationFacts& f) { return UpTo(f.slots, 24); }},
  {{"active_hours", kCount},
   [](const RelationFacts& f) { return UpTo(ActiveHours(f), 24); }},
  {{"coverage", kPercent},
   [](const RelationFacts& f) { return Percent(f.slots, 1 + f.relation.seconds() / 300); }},
  {{"interval", kMilliseconds},
   [](const RelationFacts& f) { return 1000 * f.rhythm.interval; }},
  {{"jitter", kPercent},
   [](const RelationFacts& f) { return UpTo(f.rhythm.jitter, 100); }},
  {{"regularity", kCount},
   [](const RelationFacts& f) { return If(f.shows_calls, f.rhythm.strength); }},
  {{"new_connections", kPercent},
   [](const RelationFacts& f) { return If(!f.is_lookup, Percent(f.relation.flows, f.relation.calls)); }},
  {{"longest_flow", kMilliseconds},
   [](const RelationFacts& f) { return If(!f.is_lookup, 1000 * UpTo(f.relation.longest, 12 * 3600)); }},
  {{"packets_in_minute", kCount},
   [](const RelationFacts& f) {
     return If(f.relation.longest >= 60, 60 * f.relation.longest_packets / std::max(f.relation.longest, 1.0F));
   }},

  {{"usual_sent", kSize},
   [](const RelationFacts& f) { return If(!f.is_lookup, f.sent.median); }},
  {{"sent_spread", kPercent, "sameness", "the size of its requests varies by only {}", 0, 5},
   [](const RelationFacts& f) { return If(!f.is_lookup && f.sent.median > 0, UpTo(f.sent.spread, 100)); }},
  {{"usual_received", kSize},
   [](const RelationFacts& f) { return f.received.median; }},
  {{"received_spread", kPercent, "sameness", "the size of the replies varies by only {}", 0, 5},
   [](const RelationFacts& f) { return If(f.received.median > 0, UpTo(f.received.spread, 100)); }},
  {{"packet_size", kSize},
   [](const RelationFacts& f) {
     return If(!f.is_lookup && f.relation.volume.packets > 0, f.relation.volume.sent / std::max(f.relation.volume.packets, 1.0F));
   }},
  {{"failed", kPercent},
   [](const RelationFacts& f) { return Percent(f.relation.failed_flows, f.relation.flows); }},
  {{"empty", kPercent, "empty", "{} of its connections carry no data", 50},
   [](const RelationFacts& f) { return If(!f.is_lookup, Percent(f.relation.empty_flows, f.relation.flows)); }},
  {{"addresses", kCount, "addresses", "the name has led to about {} addresses", 5},
   [](const RelationFacts& f) { return If(f.is_direct, std::max(1.0F, f.history.addresses.count())); }},

  {{"names", kCount, "names", "it has asked for {} or more different names", 10},
   [](const RelationFacts& f) { return If(f.is_lookup, UpTo(f.history.names, 200)); }},
  {{"new_names", kPercent, "names", "{} of its lookups are for a new name", 50},
   [](const RelationFacts& f) { return If(f.is_lookup, Percent(f.history.names, f.relation.calls)); }},
  {{"name_length", kCount, "length", "the changing part of the names averages {} characters", 20},
   [](const RelationFacts& f) {
     return If(f.history.names > 0, f.history.name_letters / static_cast<float>(std::max(f.history.names, 1U)));
   }},
  {{"name_randomness", kCount, "spelling", "the names are spelt like random letters", 5},
   [](const RelationFacts& f) {
     return If(f.history.name_letters > 0, f.history.name_bits / std::max(f.history.name_letters, 1.0F));
   }},
  {{"odd_types", kPercent, "types", "{} of its lookups ask for records such as TXT, and not for an address", 30},
   [](const RelationFacts& f) { return If(f.is_lookup, Percent(f.history.odd_types, f.relation.calls - 1)); }},

  {{"sharing_hosts", kCount},
   [](const RelationFacts& f) { return std::max(1.0F, f.destination.hosts.count()); }},
  {{"destination_ports", kCount},
   [](const RelationFacts& f) { return If(f.is_direct, std::max(1.0F, f.destination.items.count())); }},
  {{"fingerprint_hosts", kCount},
   [](const RelationFacts& f) { return If(f.relation.fingerprint != 0, f.fingerprint.hosts.count()); }},
  {{"fingerprint_domains", kCount, "fingerprint", "its program, going by JA4 or user agent, calls no familiar domain", 0, 0},
   [](const RelationFacts& f) { return If(f.relation.fingerprint != 0, f.fingerprint.items.count()); }},
  {{"port_peers", kCount},
   [](const RelationFacts& f) { return If(f.relation.target().empty(), std::max(1.0F, f.port.peers.At(f.hour))); }},

  {{"host_past", kMilliseconds, "new", "the host had been seen for {} or more before it began", 3.6e6},
   [](const RelationFacts& f) {
     if (f.caller.first > f.relation.last) return kMissing;
     const float past = std::chrono::duration<float>(f.relation.first - f.caller.first).count();
     return 1000 * std::clamp(past, 0.0F, 86'400.0F);
   }},
  // What a host does elsewhere excuses only a relation that does the same.
  {{"host_nameless", kPercent},
   [](const RelationFacts& f) { return f.has_name ? 0 : f.ShareOf(Trait::kNameless); }},
  {{"host_failing", kPercent},
   [](const RelationFacts& f) { return f.fails ? f.ShareOf(Trait::kFailing) : 0; }},
  {{"host_outage", kCount},
   [](const RelationFacts& f) { return f.fails ? std::max(1.0F, f.caller.unanswered.count()) : 1; }},
  {{"host_steady", kCount},
   [](const RelationFacts& f) { return f.Others(f.relation.SteadyTrait()); }},
  {{"host_failed_domains", kPercent, "host", "{} of the domains that the host asked for lately do not exist", 20},
   [](const RelationFacts& f) { return Percent(f.caller.failed_domains.At(f.hour), f.caller.asked_domains.At(f.hour)); }},
  {{"host_random_domains", kPercent, "host", "{} of the domains that the host asked for lately look random", 20},
   [](const RelationFacts& f) { return Percent(f.caller.random_domains.At(f.hour), f.caller.asked_domains.At(f.hour)); }},
}; }
// clang-format on

const std::vector<Entry>& Entries() {
  static const std::vector<Entry> entries = MakeEntries();
  return entries;
}

uint64_t WholeOf(float amount) { return std::llround(std::clamp(amount, 0.0F, 1e18F)); }

}  // namespace

std::span<const RelationFeature> RelationFeatures() {
  static const std::vector<RelationFeature> features = [] {
    std::vector<RelationFeature> all;
    for (const Entry& entry : Entries()) all.push_back(entry.feature);
    return all;
  }();
  return features;
}

const std::vector<Feature>& RelationColumns() {
  static const std::vector<Feature> columns = [] {
    std::vector<Feature> all;
    for (const RelationFeature& feature : RelationFeatures()) {
      Feature& column = all.emplace_back(std::string(feature.name), feature.unit == kCategory);
      for (const Category& category : feature.categories)
        column.categories.emplace_back(category.name);
    }
    return all;
  }();
  return columns;
}

bool CanBeJudged(const RelationEntry& relation) {
  constexpr float kFewestSeconds = 20;
  constexpr float kLongFlow = 300;
  constexpr uint32_t kManyLookups = 50;
  return (relation.calls >= kFewestCalls && relation.seconds() >= kFewestSeconds) ||
         relation.longest >= kLongFlow ||
         (relation.kind != RelationKind::kConnections && relation.calls >= kManyLookups);
}

void ExtractFeatures(const RelationContext& around, const Rhythm& rhythm,
                     const NameKnowledge& knowledge, std::span<float> record) {
  const RelationFacts facts{around, rhythm, knowledge};
  std::ranges::transform(Entries(), record.begin(),
                         [&](const Entry& entry) { return entry.value(facts); });
}

Relation Summarise(const RelationContext& around, const Rhythm& rhythm) {
  const RelationEntry& entry = around.relation;
  Relation relation{
      .kind = entry.kind,
      .source = entry.source,
      .target = entry.target().empty() ? entry.address.ToString() : std::string(entry.target()),
      .name = std::string(entry.name()),
      .addresses = {entry.address},
      .is_relayed = entry.is_relayed,
      .protocol = entry.protocol,
      .port = entry.port,
      .first = entry.first,
      .last = entry.last,
      .calls = entry.calls,
      .flows = entry.flows,
      .failed_flows = entry.failed_flows,
      .packets = WholeOf(entry.volume.packets),
      .ip_bytes = WholeOf(entry.volume.ip_bytes),
      .sent_bytes = WholeOf(entry.volume.sent),
      .received_bytes = WholeOf(entry.volume.received),
      .has_bursts = rhythm.has_bursts,
      .active_hours = ActiveHours(around),
      .hosts = std::max<size_t>(WholeOf(around.destination.hosts.count()), 1)};
  for (const Address& address : around.history.earlier_addresses) {
    if (address != Address()) relation.addresses.push_back(address);
  }
  if (!std::isnan(rhythm.interval)) relation.interval = rhythm.interval;
  if (!std::isnan(rhythm.jitter)) relation.jitter = rhythm.jitter / 100;
  return relation;
}

}  // namespace neuropulse
