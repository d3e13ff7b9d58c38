#include "intel/sightings.h"

#include <algorithm>
#include <utility>

#include "base/stable_hash.h"
#include "net/protocols.h"
#include "relations/flow_calls.h"

namespace neuropulse {
namespace {

struct SightingSearch {
  // Lists for firewalls hold the networks that no stranger may use, and every site uses them.
  bool IsOnlyLocal(const Address& address) const {
    static const HomeNetworks private_networks;
    return home.Holds(address) || private_networks.Holds(address) || IsGroupAddress(address) ||
           IsLoopbackOrUnset(address);
  }

  void Add(Sighting::Place place, std::string seen, IntelMatch&& match) {
    constexpr size_t kMostSightings = 64;
    const auto is_same = [&](const Sighting& other) { return other.match.entry == match.entry; };
    if (found.size() < kMostSightings && std::ranges::none_of(found, is_same))
      found.push_back({place, std::move(seen), std::move(match)});
  }

  void CheckAddress(Sighting::Place place, const Address& address) {
    if (auto match = table.FindAddress(address, /*with_networks=*/!IsOnlyLocal(address)))
      Add(place, address.ToString(), std::move(*match));
  }

  void CheckName(Sighting::Place place, std::string_view name) {
    if (auto match = table.FindName(name)) Add(place, std::string(name), std::move(*match));
  }

  // A proxy may be asked for an address.
  void CheckServer(std::string_view name, bool is_proxied) {
    const std::optional<Address> address = is_proxied ? Address::Parse(name) : std::nullopt;
    address ? CheckAddress(Sighting::kServerName, *address)
            : CheckName(Sighting::kServerName, name);
  }

  void CheckFingerprint(uint64_t hash) {
    std::optional<IntelMatch> match = table.FindFingerprint(hash);
    if (!match) return;
    const std::string ja4 = match->entry;
    Add(Sighting::kFingerprint, ja4, std::move(*match));
  }

  void CheckEvent(const Event& event) {
    if (const auto* dns = std::get_if<DnsEvent>(&event.content)) {
      CheckName(Sighting::kQuestion, dns->query);
    } else if (const auto* http = std::get_if<HttpEvent>(&event.content)) {
      if (http->host) CheckServer(*http->host, http->is_proxied);
    } else if (const auto* tls = std::get_if<TlsEvent>(&event.content)) {
      if (tls->server_name) CheckName(Sighting::kServerName, *tls->server_name);
      if (!tls->ja4.empty()) CheckFingerprint(StableHash(tls->ja4));
    }
  }

  const IntelTable& table;
  const HomeNetworks& home;
  std::vector<Sighting> found = {};
};

}  // namespace

std::vector<Sighting> FindSightings(const FlowUpdate& update, const IntelTable& table,
                                    const HomeNetworks& home) {
  const Flow& flow = update.flow;
  const bool is_responder = CallerIsResponder(update);
  SightingSearch search{table, home};
  if (!is_responder) search.CheckServer(flow.server_name, flow.is_proxied);
  for (const Event& event : flow.events) search.CheckEvent(event);
  search.CheckAddress(is_responder ? Sighting::kSource : Sighting::kTarget, flow.responder.address);
  search.CheckAddress(is_responder ? Sighting::kTarget : Sighting::kSource,
                      flow.originator.address);
  return std::move(search.found);
}

std::vector<Sighting> FindSightings(const RelationContext& around, const IntelTable& table,
                                    const HomeNetworks& home) {
  const RelationEntry& relation = around.relation;
  // Each failed lookup is also in the relation of its domain.
  if (relation.kind == RelationKind::kFailedLookups) return {};
  SightingSearch search{table, home};
  relation.kind == RelationKind::kLookups
      ? search.CheckName(Sighting::kQuestion, relation.name())
      : search.CheckServer(relation.name(), relation.is_relayed);
  if (relation.fingerprint != 0) search.CheckFingerprint(relation.fingerprint);
  search.CheckAddress(Sighting::kTarget, relation.address);
  for (const Address& address : around.history.earlier_addresses) {
    if (address != Address()) search.CheckAddress(Sighting::kTarget, address);
  }
  search.CheckAddress(Sighting::kSource, relation.source);
  return std::move(search.found);
}

}  // namespace neuropulse
