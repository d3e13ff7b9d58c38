#include "simulate/traffic/dual_stack.h"

#include <algorithm>
#include <array>
#include <set>
#include <string>
#include <utility>

#include "base/stable_hash.h"
#include "decode/protocols/cursor.h"
#include "net/home_networks.h"
#include "simulate/traffic/payloads.h"

namespace neuropulse::sim {
namespace {

void MoveToIcmp6(Flow& flow) {
  constexpr uint16_t kUnreachable = 1;
  constexpr uint16_t kPortUnreachable = 4;
  constexpr uint16_t kEchoRequest = 128;
  // Echo reply, unreachable, redirect, router advertisement and solicitation, and time exceeded.
  constexpr std::array<std::pair<uint16_t, uint16_t>, 6> kTypes = {
      {{0, 129}, {3, kUnreachable}, {5, 137}, {9, 134}, {10, 133}, {11, 3}}};
  uint16_t type = kEchoRequest;
  for (const auto& [old_type, new_type] : kTypes) {
    if (flow.originator.port == old_type) type = new_type;
  }
  flow.protocol = kIcmp6;
  flow.originator.port = type;
  flow.responder.port =
      IcmpPartner(kIcmp6, type).value_or(type == kUnreachable ? kPortUnreachable : 0);
}

class DualStack {
 public:
  explicit DualStack(uint64_t seed) : seed_(seed) {
    Random random(seed);
    share_inside_ = random.Uniform(0.5, 1);
    share_outside_ = random.Uniform(0.2, 0.8);
    for (size_t at = 1; at < 6; ++at) inside_.bytes[at] = static_cast<uint8_t>(random.Next());
  }

  void Apply(Site& site) {
    for (const LabelledFlow& one : site.flows) {
      if (Moves(one)) moved_.emplace(one.flow.originator.address, one.flow.responder.address);
    }
    for (LabelledFlow& one : site.flows) {
      const bool moves = Moves(one);
      MoveEvents(one.flow, moves);
      if (moves) Move(one.flow);
    }
    for (SimulatedAttack& attack : site.attacks) {
      if (!MovesClass(attack.class_name)) continue;
      for (Party* party : {&attack.suspect, &attack.target}) party->address = V6Of(party->address);
    }
  }

 private:
  bool Draws(std::string_view key, double chance) const {
    return Random(StableHash(key, seed_)).Chance(chance);
  }

  bool MovesClass(std::string_view label) const { return Draws(label, 0.4); }

  bool HasV6(const Address& address) const {
    return !IsGroupAddress(address) &&
           Draws(TextOf(address.bytes), home_.Holds(address) ? share_inside_ : share_outside_);
  }

  bool Moves(const LabelledFlow& one) const {
    const Flow& flow = one.flow;
    if (!flow.originator.address.is_v4()) return false;
    if (one.label != Site::kHarmless) return MovesClass(one.label);
    // DHCP and NetBIOS are for IPv4 alone.
    const bool is_bound = std::ranges::count(std::array{67, 68, 137, 138}, flow.responder.port) > 0;
    return !is_bound && (HasPorts(flow.protocol) || flow.protocol == kIcmp) &&
           HasV6(flow.originator.address) && HasV6(flow.responder.address);
  }

  // Neighbours inside stay neighbours in one /64. Each host outside has a /64 of its own.
  Address V6Of(const Address& address) const {
    if (!address.is_v4()) return address;
    const bool is_inside = home_.Holds(address);
    Address mapped = is_inside ? inside_ : outside_;
    std::copy(address.bytes.begin() + 12, address.bytes.end(),
              mapped.bytes.begin() + (is_inside ? 12 : 4));
    return mapped;
  }

  void Move(Flow& flow) const {
    constexpr uint64_t kLongerHeader = 20;
    for (FlowEnd* end : {&flow.originator, &flow.responder}) {
      end->address = V6Of(end->address);
      end->ip_bytes += kLongerHeader * end->packets;
    }
    if (flow.protocol == kIcmp) MoveToIcmp6(flow);
  }

  // An address in an answer or a Host gets longer, and so does its flow.
  void MoveEvents(Flow& flow, bool moves) const {
    const auto leads_to_v6 = [&](const Event& event) {
      const auto* dns = std::get_if<DnsEvent>(&event.content);
      return dns != nullptr && std::ranges::any_of(dns->addresses, [&](const Address& address) {
               return moved_.contains({flow.originator.address, address});
             });
    };
    const bool asks_for_v6 = std::ranges::any_of(flow.events, leads_to_v6);
    const bool has_bare_host = moves && flow.server_name == flow.responder.address.ToString();
    if (!asks_for_v6 && !has_bare_host) return;
    const std::string host = V6Of(flow.responder.address).ToString();
    for (Event& event : flow.events) {
      const Exchange before = Encode(event, flow.protocol);
      if (auto* dns = std::get_if<DnsEvent>(&event.content); dns != nullptr && asks_for_v6) {
        if (dns->type == 1 || dns->type == 28) dns->type = dns->type == 1 ? 28 : 1;
        for (Address& address : dns->addresses) address = V6Of(address);
      }
      if (auto* http = std::get_if<HttpEvent>(&event.content); http != nullptr && has_bare_host)
        http->host = flow.server_name = host;
      const Exchange after = Encode(event, flow.protocol);
      Lengthen(flow.originator, after.request.size() - before.request.size());
      Lengthen(flow.responder, after.reply.size() - before.reply.size());
    }
  }

  static void Lengthen(FlowEnd& end, size_t bytes) {
    if (end.packets == 0) return;
    end.payload_bytes += bytes;
    end.ip_bytes += bytes;
  }

  uint64_t seed_;
  double share_inside_;
  double share_outside_;
  HomeNetworks home_;
  Address inside_ = Site::Named("fd00:0:0:1::");
  Address outside_ = Site::Named("2001:db8::1");
  std::set<std::pair<Address, Address>> moved_;  // Clients and their servers.
};

}  // namespace

void MakeDualStack(Site& site, uint64_t seed) { DualStack(seed).Apply(site); }

}  // namespace neuropulse::sim
