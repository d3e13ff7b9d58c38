#include "simulate/traffic/naming.h"

#include <algorithm>
#include <array>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "incidents/party_names.h"
#include "net/home_networks.h"
#include "net/names.h"
#include "simulate/traffic/made_up_names.h"
#include "simulate/traffic/payloads.h"

namespace neuropulse::sim {
namespace {

constexpr size_t kLongestName = 253;

// The first are browsers. Each has the TLS client of its index.
constexpr size_t kBrowsers = 3;
constexpr std::array kUserAgents = {
    "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) "
    "Chrome/131.0.0.0 Safari/537.36",
    "Mozilla/5.0 (X11; Linux x86_64; rv:133.0) Gecko/20100101 Firefox/133.0",
    "Mozilla/5.0 (Macintosh; Intel Mac OS X 10_15_7) AppleWebKit/605.1.15 (KHTML, like Gecko) "
    "Version/18.1 Safari/605.1.15",
    "Microsoft-CryptoAPI/10.0",
    "curl/8.5.0",
    "Go-http-client/1.1",
    "python-requests/2.32.3",
    "okhttp/4.12.0",
    "Debian APT-HTTP/1.3 (2.6.1)",
    "Wget/1.21.3",
    ""};

bool IsLookup(const Flow& flow) {
  return flow.protocol == kUdp && flow.responder.port == 53 && flow.originator.payload_bytes > 0;
}

// The datagrams of one end. A sensor that sees each twice counts their payload once.
struct Datagrams {
  explicit Datagrams(const FlowEnd& end) {
    const uint64_t headers = end.address.is_v4() ? 28 : 48;
    if (end.packets == 0 || end.ip_bytes / end.packets <= headers) return;
    size = end.ip_bytes / end.packets - headers;
    count = std::min(end.packets, end.payload_bytes / size);
  }

  size_t RoomForName() const {
    return std::min(size - std::min(size, kQueryOverhead), kLongestName);
  }

  size_t size = 0;
  size_t count = 0;
};

class Namer {
 public:
  Namer(std::span<LabelledFlow> flows, uint64_t seed) : flows_(flows), seed_(seed), random_(seed) {}

  void Run() {
    for (size_t i = 0; i < flows_.size(); ++i) Survey(i);
    for (auto& [address, server] : servers_) Choose(address, server);
    for (size_t i = 0; i < flows_.size(); ++i) {
      if (IsLookup(flows_[i].flow) && flows_[i].flow.events.empty()) AddLookups(i);
    }
    for (LabelledFlow& one : flows_) {
      const auto server = servers_.find(one.flow.responder.address);
      if (server == servers_.end() || server->second.is_taken || IsLookup(one.flow)) continue;
      AddOpening(one, server->second);
      if (one.flow.server_name.empty() && server->second.first_answer <= one.flow.start)
        one.flow.server_name = server->second.name;
    }
  }

 private:
  struct Server {
    size_t flows = 0;
    std::vector<size_t> rooms;  // For a name, in each of its lookups.
    bool is_taken = false;      // An actor has named it.
    bool is_in_attack = false;

    std::string name;
    size_t program = 0;  // Its clients' index for TLS and kUserAgents. 0 is each host's browser.
    uint16_t like_port = 0;  // What an implant speaks on an unusual port: 80, 443 or neither.
    Microseconds first_answer = Microseconds::max();
  };

  // The flow that the lookup was made for.
  const Flow* FlowAfter(size_t index) const {
    constexpr std::chrono::seconds kLongestDelay(2);
    const Flow& lookup = flows_[index].flow;
    if (!IsLookup(lookup) || index + 1 == flows_.size()) return nullptr;
    const Flow& next = flows_[index + 1].flow;
    const bool follows = flows_[index].label == Site::kHarmless && !IsLookup(next) &&
                         next.originator.address == lookup.originator.address &&
                         next.start >= lookup.start &&
                         next.start <= lookup.start + lookup.duration + kLongestDelay;
    return follows && !IsGroupAddress(next.responder.address) ? &next : nullptr;
  }

  void Survey(size_t index) {
    const auto& [flow, label] = flows_[index];
    if (const Flow* next = FlowAfter(index)) {
      Server& server = servers_[next->responder.address];
      server.rooms.push_back(Datagrams(flow.originator).RoomForName());
      server.is_taken |= !flow.events.empty();
    }
    const bool is_named = !flow.events.empty() || !flow.server_name.empty();
    if (IsLookup(flow) || (flow.originator.payload_bytes == 0 && label != "c2" && !is_named))
      return;
    Server& server = servers_[flow.responder.address];
    ++server.flows;
    server.is_taken |= is_named;
    server.is_in_attack |= label != Site::kHarmless;
  }

  void Choose(const Address& address, Server& server) {
    constexpr size_t kFewestPolls = 12;
    const bool is_polled = server.flows >= kFewestPolls;
    if (random_.Chance(server.is_in_attack ? 0.6 : is_polled ? 0.8 : 0.05))
      server.program = kBrowsers + random_.Below(kTlsClients - kBrowsers);
    if (server.is_in_attack) server.like_port = random_.OneOf({0, 80, 80, 443});

    const bool is_inside = home_.Holds(address);
    if (server.rooms.empty() && !random_.Chance(is_inside ? 0.5 : 0.92)) return;
    Owner owner = random_.Chance(is_polled ? 0.95 : 0.6) ? Owner::kVendor : Owner::kStranger;
    if (server.is_in_attack) owner = Owner::kAttacker;
    // The sizes of its lookups differ, and most must have room for its name.
    std::ranges::sort(server.rooms);
    server.name =
        ServerName(random_, is_inside ? Owner::kSite : owner,
                   server.rooms.empty() ? kLongestName : server.rooms[server.rooms.size() / 3]);
  }

  // The same number always gives the same question and answer, so popular names come again.
  DnsEvent CommonLookup(size_t length, uint64_t number) const {
    Random random(seed_ + number * (kLongestName + 1) + length);
    DnsEvent dns{.query = AskedName(random, length), .type = 1, .code = 3};
    if (length > 5 && random.Chance(0.95)) {
      dns.code = 0;
      // No simulated server is in 198.18.0.0/15, which is reserved.
      dns.addresses = {Site::Along(unvisited_, random.Below(1 << 17))};
    }
    return dns;
  }

  DnsEvent Question(size_t index, size_t room, bool is_single) {
    constexpr double kCommonNames = 300;
    const auto& [flow, label] = flows_[index];
    if (label != Site::kHarmless) {
      std::string& domain = tunnel_domains_[flow.originator.address];
      if (domain.empty()) domain = Domain(random_, Owner::kAttacker);
      return {.query = EncodedName(random_, domain, room), .type = 16, .code = 0};
    }
    if (const Flow* next = FlowAfter(index)) {
      const Address& address = next->responder.address;
      const Server& server = servers_.at(address);
      if (!server.is_taken && server.name.size() <= room) {
        return {.query = server.name,
                .type = static_cast<uint16_t>(address.is_v4() ? 1 : 28),
                .code = 0,
                .addresses = {address}};
      }
    }
    // A program that asks for one name on a timer sends queries of one size.
    const bool repeats = is_single && index > 0 &&
                         flows_[index - 1].flow.originator.ip_bytes == flow.originator.ip_bytes;
    if (!repeats) common_name_ = static_cast<uint64_t>(random_.LogUniform(1, kCommonNames));
    return CommonLookup(room, common_name_);
  }

  void AddLookups(size_t index) {
    constexpr size_t kMostLookups = 1000;
    auto& [flow, label] = flows_[index];
    const Datagrams queries(flow.originator);
    const Datagrams replies(flow.responder);
    const size_t room = queries.RoomForName();
    if (room == 0 || (label != Site::kHarmless && label != "tunnel")) return;
    const size_t count = std::min(queries.count, kMostLookups);
    // A harmless pair asks for both kinds of address.
    const bool is_pair = count == 2 && label == Site::kHarmless;
    DnsEvent asked;
    for (size_t i = 0; i < count; ++i) {
      if (is_pair && i == 1) {
        asked.type = asked.type == 1 ? 28 : 1;
        asked.addresses.clear();
      } else {
        asked = Question(index, room, count <= 2);
      }
      if (asked.query.size() > room) continue;
      const auto wait = flow.duration * static_cast<int64_t>(i) / static_cast<int64_t>(count);
      Event& event = flow.events.emplace_back(Event{flow.start + wait, asked});
      auto& dns = std::get<DnsEvent>(event.content);
      dns.id = static_cast<uint16_t>(random_.Next());
      if (Encode(event, kUdp).reply.size() > replies.size) dns.addresses.clear();
      if (i >= count * replies.count / queries.count || replies.size < queries.size) {
        dns.code.reset();
        dns.addresses.clear();
      }
      if (dns.addresses.empty()) continue;
      if (const auto server = servers_.find(dns.addresses[0]); server != servers_.end())
        server->second.first_answer = std::min(server->second.first_answer, event.time);
    }
  }

  Random RandomOf(const Address& host) const {
    Random random(seed_);
    for (const uint8_t byte : host.bytes) random.Mix(byte);
    return random;
  }

  // 80 for HTTP, 443 for TLS, and 0 for anything else.
  static uint16_t UsualPort(const LabelledFlow& one, const Server& server) {
    const uint16_t port = one.flow.responder.port;
    if (port == 80 || port == 8080) return 80;
    if (std::ranges::count(std::array{443, 993, 995, 5223, 8443, 8883}, port) > 0) return 443;
    return one.label == "c2" ? server.like_port : 0;
  }

  // The first thing that the client says.
  void AddOpening(LabelledFlow& one, const Server& server) const {
    Flow& flow = one.flow;
    const Address& client = flow.originator.address;
    if (flow.protocol == kUdp && flow.responder.port == 67 && home_.Holds(client)) {
      Random random = RandomOf(client);
      AddIfItFits({flow.start, DhcpEvent{ComputerName(random), client}}, flow);
    }
    if (flow.protocol != kTcp || !(flow.history.empty() || flow.history.starts_with('S'))) return;
    const size_t program = server.program != 0 ? server.program : RandomOf(client).Below(kBrowsers);
    const uint16_t port = UsualPort(one, server);
    if (port == 443) {
      const char* alpn = program < kBrowsers ? "h2" : program % 3 == 0 ? "http/1.1" : "";
      const bool is_web = flow.responder.port % 1000 == 443;
      AddIfItFits({flow.start, HandshakeOfClient(program, server.name, is_web ? alpn : "")}, flow);
    } else if (port == 80) {
      constexpr uint64_t kLongestGet = 4000;
      const size_t agent =
          program < kBrowsers ? program : kBrowsers + program % (kUserAgents.size() - kBrowsers);
      HttpEvent http{.method = flow.originator.payload_bytes > kLongestGet ? "POST" : "GET",
                     .host = server.name.empty() ? flow.responder.address.ToString() : server.name,
                     .user_agent = kUserAgents[agent],
                     .referrer = "",
                     .status = 200};
      if (AddIfItFits({flow.start, http}, flow)) return;
      http.user_agent = "";
      AddIfItFits({flow.start, http}, flow);
    }
  }

  static bool AddIfItFits(Event event, Flow& flow) {
    const Exchange exchange = Encode(event, flow.protocol);
    if (exchange.request.size() > flow.originator.payload_bytes) return false;
    if (exchange.reply.size() > flow.responder.payload_bytes) {
      if (auto* tls = std::get_if<TlsEvent>(&event.content)) tls->version = 0;
      if (auto* http = std::get_if<HttpEvent>(&event.content)) http->status = 0;
    }
    NameBy(flow.events.emplace_back(std::move(event)), flow);
    return true;
  }

  std::span<LabelledFlow> flows_;
  uint64_t seed_;
  Random random_;
  HomeNetworks home_;
  Address unvisited_ = Site::Named("198.18.0.0");
  std::map<Address, Server> servers_;
  std::map<Address, std::string> tunnel_domains_;  // By the client.
  uint64_t common_name_ = 0;
};

}  // namespace

void GiveNames(std::span<LabelledFlow> flows, uint64_t seed) { Namer(flows, seed).Run(); }

void NameParties(Site& site) {
  const HomeNetworks home;
  for (SimulatedAttack& attack : site.attacks) {
    PartyNames names;
    for (auto& [flow, label] : site.flows) {
      const bool is_own = label == attack.class_name &&
                          flow.originator.address == attack.suspect.address &&
                          flow.responder.address == attack.target.address;
      for (const Event& event : flow.events) {
        if (is_own) NameBy(event, flow);
        const auto* dhcp = std::get_if<DhcpEvent>(&event.content);
        if (dhcp != nullptr &&
            (dhcp->address == attack.suspect.address || dhcp->address == attack.target.address))
          names.AddHost(dhcp->address, dhcp->host_name);
      }
      if (is_own) names.AddServer(flow, /*may_be_relayed=*/true);
    }
    names.Name(attack.suspect, home);
    names.Name(attack.target, home);
  }
}

}  // namespace neuropulse::sim
