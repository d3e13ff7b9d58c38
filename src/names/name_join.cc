#include "names/name_join.h"

#include <fmt/format.h>

#include <utility>

#include "net/flow_key.h"
#include "net/names.h"

namespace neuropulse {
namespace {

using std::chrono::days;

NameHistory::SharedName Shared(const std::string& name) {
  return std::make_shared<std::string>(ForFlow(name));
}

}  // namespace

NameJoin::NameJoin(NameBudget& budget)
    : waiting_(budget.events), answers_(budget.answers), leases_(budget.leases) {}

// Zeek's ssl.log does not say whether a handshake was over TCP or in QUIC.
uint64_t NameJoin::KeyOf(const Flow& flow) const {
  return hash_(FlowKey(flow.protocol == kUdp ? kTcp : flow.protocol, flow.originator.address,
                       flow.originator.port, flow.responder.address, flow.responder.port)
                   .words());
}

void NameJoin::Learn(const Flow& flow) {
  for (const Event& event : flow.events) {
    if (const auto* dhcp = std::get_if<DhcpEvent>(&event.content))
      leases_.Add(KeyOf(kLease, dhcp->address), event.time, Shared(dhcp->host_name));
    const auto* dns = std::get_if<DnsEvent>(&event.content);
    if (dns == nullptr || dns->query.empty() || dns->addresses.empty()) continue;
    boost::container::small_vector<uint64_t, 16> keys;
    for (const Address& address : dns->addresses)
      keys.insert(keys.end(),
                  {KeyOf(kForClient, address, flow.originator.address), KeyOf(kForSite, address)});
    for (const uint64_t key : keys) answers_.Prefetch(key);
    const NameHistory::SharedName name = Shared(dns->query);
    for (const uint64_t key : keys) answers_.Add(key, event.time, name);
  }
}

void NameJoin::Add(FlowUpdate&& update) {
  Learn(update.flow);
  for (Event& event : update.flow.events) {
    // Logs give a lease the ends of no flow.
    if (update.flow.originator.port == 0 && update.flow.responder.port == 0) break;
    waiting_.Change(KeyOf(update.flow),
                    [&](WaitingEvents& waiting) { waiting.Add(std::move(event)); });
  }
}

void NameJoin::Name(FlowUpdate& update) {
  if (!waiting_.empty()) {
    const uint64_t key = KeyOf(update.flow);
    if (waiting_.Find(key) != nullptr)
      waiting_.Change(key, [&](WaitingEvents& waiting) { waiting.MoveTo(update); });
  }
  NameByLookup(update.flow);
}

// Programs keep an address long after its TTL. Another host's lookup is weaker evidence.
std::string_view NameJoin::NameFromLookup(const Flow& flow) const {
  if (answers_.empty()) return {};
  const Address& server = flow.responder.address;
  const std::string_view own =
      answers_.At(KeyOf(kForClient, server, flow.originator.address), flow.start, days(7));
  return own.empty() ? answers_.At(KeyOf(kForSite, server), flow.start, days(1)) : own;
}

void NameJoin::NameByLookup(Flow& flow) const {
  if (flow.server_name.empty()) flow.server_name = NameFromLookup(flow);
}

std::string_view NameJoin::HostName(const Address& host, Microseconds time) const {
  return leases_.At(KeyOf(kLease, host), time, days(30));
}

void NameJoin::Restore(uint64_t key, WaitingEvents&& saved) {
  waiting_.Change(key, [&](WaitingEvents& waiting) {
    std::vector<Event> events = std::exchange(saved.events, {});
    waiting = std::move(saved);
    for (Event& event : events) waiting.Add(std::move(event));
  });
}

void NameJoin::Save(const PageSink& sink) const {
  sink("name_hash", ToColumns(std::vector{hash_}));
  leases_.Save("leases", sink);
  answers_.Save("answers", sink);
}

void NameJoin::Load(std::string_view page_name, const Columns& page) {
  if (page_name == "name_hash") hash_ = FromColumns<SeededHash>(page).at(0);
  if (page_name == "leases") leases_.Load(page);
  if (page_name == "answers") answers_.Load(page);
}

std::string NamesEvictedText(size_t flows) {
  return fmt::format("the table of events was full, so up to {} flows may lack their names", flows);
}

}  // namespace neuropulse
