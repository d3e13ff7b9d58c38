#include "incidents/party_names.h"

#include <algorithm>
#include <span>
#include <tuple>
#include <utility>

#include "net/names.h"

namespace neuropulse {

// This is the Space-Saving algorithm: a newcomer takes over the count of the rarest entry.
void PartyNames::Add(Entry&& entry) {
  constexpr size_t kMostEntries = 16;
  const auto key = [](const Entry& of) {
    return std::tie(of.address, of.relay_port, of.is_own, of.domain);
  };
  const auto known =
      std::ranges::find_if(entries, [&](const Entry& other) { return key(other) == key(entry); });
  if (known != entries.end()) {
    known->name.erase(0, known->name.size() - CommonEnd(known->name, entry.name).size());
    ++known->count;
  } else if (entries.size() < kMostEntries) {
    entries.push_back(std::move(entry));
  } else {
    Entry& rarest = *std::ranges::min_element(entries, {}, &Entry::count);
    entry.count += rarest.count;
    rarest = std::move(entry);
  }
}

void PartyNames::AddHost(const Address& host, std::string_view name) {
  if (!name.empty()) Add({host, std::string(name), std::string(name), {}, /*is_own=*/true});
}

void PartyNames::AddServer(const Flow& flow, bool may_be_relayed) {
  constexpr size_t kMostLookups = 64;
  const FlowEnd& server = flow.responder;
  bool has_lookups = false;
  for (const Event& event :
       std::span(flow.events).last(std::min(flow.events.size(), kMostLookups))) {
    const auto* dns = std::get_if<DnsEvent>(&event.content);
    if (dns == nullptr || dns->query.empty() || !may_be_relayed) continue;
    const std::string domain(ForFlow(RegisteredDomain(dns->query)));
    Add({server.address, domain, domain, server.port});
    has_lookups = true;
  }
  if (has_lookups || flow.server_name.empty() || (flow.is_proxied && !may_be_relayed)) return;
  Add({server.address, std::string(RegisteredDomain(flow.server_name)), flow.server_name,
       flow.is_proxied ? std::optional(server.port) : std::nullopt});
}

void PartyNames::AddRelation(const Relation& relation) {
  if (relation.name.empty()) return;
  Add({relation.addresses.front(), relation.target,
       relation.kind == RelationKind::kConnections ? relation.name : relation.target,
       relation.is_relayed ? std::optional(relation.port) : std::nullopt});
}

// What a relay was asked for says most, and then what a host of the site calls itself.
void PartyNames::Name(Party& party, const HomeNetworks& home) const {
  std::vector<Entry> ranked = entries;
  std::ranges::stable_sort(ranked, std::ranges::greater(), [&](const Entry& entry) {
    return std::tuple(entry.address == party.address, entry.relay_port.has_value(),
                      entry.is_own == home.Holds(entry.address), entry.count);
  });
  if (!ranked.empty() && ranked.front().address == party.address) {
    party.name = ranked.front().name;
    party.relay_port = ranked.front().relay_port;
  }
  for (const Entry& entry : ranked) {
    if (party.names.size() < kMostNamed && std::ranges::count(party.names, entry.name) == 0)
      party.names.push_back(entry.name);
  }
}

}  // namespace neuropulse
