#include <algorithm>
#include <cmath>

#include "simulate/traffic/actors.h"

namespace neuropulse::sim {
namespace {

struct Assault {
  Route route;
  std::vector<Address> sources;  // Empty if each packet has a forged one.
  double time;
  double rate;  // Of flows, in a second.
  size_t flows;

  double seconds() const { return static_cast<double>(flows) / rate; }
};

// Calls act(time, route) for each flow.
template <typename Act>
void Pour(Site& site, const Assault& assault, const Act& act) {
  double time = assault.time;
  Route route = assault.route;
  for (size_t i = 0; i < assault.flows; ++i) {
    route.from = assault.sources.empty() ? site.Outsider() : site.random.OneOf(assault.sources);
    time += site.random.Exponential(1 / assault.rate);
    act(time, route);
  }
}

// From one port to one port, so each source makes a single flow.
void InOneFlow(Site& site, Assault& assault) {
  Random& random = site.random;
  Route route = assault.route;
  route.protocol = random.OneOf({kIcmp, kIcmp, kIcmp, kUdp, kUdp, kTcp});
  if (route.protocol == kIcmp) route.port = random.OneOf({8, 8, 8, 8, 0, 3, 3, 5, 11, 13});
  if (route.protocol == kUdp && random.Chance(0.3)) route.port = site.HighPort();
  site.BeginAttack("flood", route.protocol == kIcmp  ? "ICMP"
                            : route.protocol == kUdp ? "UDP from one port"
                                                     : "TCP from one port");
  const double rate = random.LogUniform(route.protocol == kUdp   ? 2000
                                        : route.protocol == kTcp ? 300
                                                                 : 100,
                                        500'000);
  const double packets = std::max(rate / 20, random.LogUniform(2000, 2e6));
  const double size =
      route.protocol == kTcp
          ? 0
          : random.OneOf({0.0, random.LogUniform(1, 100), random.Uniform(100, 1472),
                          route.protocol == kIcmp ? random.LogUniform(28, 65'000) : 1024});
  const bool can_answer = route.protocol == kTcp || (route.protocol == kIcmp && route.port == 8);
  const double answered = can_answer ? random.OneOf({0.0, random.Uniform(), 1.0}) : 0;
  const char flag = random.OneOf({'S', 'S', 'A', 'F', 'R'});
  assault.sources.resize(std::clamp<size_t>(assault.sources.size(), 1, 20), site.Outsider());
  for (const Address& source : assault.sources) {
    route.from = source;
    const double own = site.Around(packets, 0.2);
    site.Send(assault.time + random.Exponential(0.5), route,
              {own, size, own * answered, size, own / rate}, flag);
  }
}

// A few sources that try many ports would be scanning.
bool HitsAnyPort(const Assault& assault, Random& random) {
  if (assault.sources.empty()) return random.Chance(0.2);
  return assault.sources.size() >= 20 && random.Chance(0.5);
}

void WithTcpPackets(Site& site, Assault& assault) {
  Random& random = site.random;
  const char flag = random.Chance(0.7) ? 'S' : random.OneOf({'A', 'A', 'F', 'R'});
  site.BeginAttack("flood", std::string(flag == 'S' ? "SYN" : "TCP without SYN") +
                                (assault.sources.empty() ? ", spoofed" : ""));
  const double answered = flag == 'R' ? 0 : random.OneOf({0.0, 0.0, random.Uniform(), 1.0});
  const size_t reaction = flag == 'S' ? random.Below(3) : 0;
  const double size = random.Chance(0.8) ? 0 : random.LogUniform(10, 1400);
  const bool any_port = HitsAnyPort(assault, random);
  const double repeats = random.OneOf({1.0, 1.0, 1.0, 3.0, 30.0});
  Pour(site, assault, [&](double time, Route route) {
    if (any_port) route.port = site.HighPort();
    const bool answers = random.Chance(answered);
    const double packets = std::floor(random.LogUniform(1, repeats + 1));
    if (size > 0 || packets > 1 || (answers && reaction == 2)) {
      site.Send(time, route,
                {packets, size, answers ? packets * random.OneOf({1, 1, 5}) : 0, 0,
                 random.LogUniform(0.01, 5)},
                flag);
    } else {
      site.Knock(time, route,
                 !answers        ? Answer::kSilence
                 : reaction == 0 ? Answer::kReset
                                 : Answer::kHalfOpen,
                 1, flag);
    }
  });
}

void WithDatagrams(Site& site, Assault& assault) {
  Random& random = site.random;
  const bool is_many = assault.sources.size() != 1;
  assault.route.protocol =
      is_many ? random.OneOf({kUdp, kUdp, kUdp, kUdp, kIcmp, uint8_t{47}}) : kUdp;
  assault.route.port = assault.route.protocol == kIcmp
                           ? 8
                           : random.OneOf<uint16_t>({53, 53, 80, 80, 443, 123, site.HighPort()});
  site.BeginAttack("flood", assault.sources.empty() ? "datagrams, spoofed" : "datagrams");
  const bool is_query = assault.route.port == 53 && random.Chance(0.7);
  const double size =
      is_query ? random.Uniform(28, 70)
               : random.OneOf({0.0, random.LogUniform(1, 400), random.Uniform(400, 1472)});
  const bool any_port =
      assault.route.protocol == kUdp && !is_query && (is_many || size > 350) && random.Chance(0.5);
  const double answered = is_query || assault.route.protocol == kIcmp ? random.Uniform(0, 0.7) : 0;
  const double repeats = random.OneOf({1.0, 1.0, 5.0, 200.0});
  const double variety = random.OneOf({0.0, 0.0, is_query ? 0.1 : 0.7});
  assault.rate = std::max(assault.rate, is_query ? 1000.0 : 100.0);
  Pour(site, assault, [&](double time, Route route) {
    if (any_port) route.port = site.HighPort();
    const double packets = std::floor(random.LogUniform(1, repeats + 1));
    site.Send(
        time, route,
        {packets, std::min(1472.0, site.Around(size, variety)),
         random.Chance(answered) ? packets : 0, size + 40, random.Uniform(0, assault.seconds())});
  });
}

// Servers reply to requests that carried the target's address.
void ByReflection(Site& site, Assault& assault) {
  Random& random = site.random;
  const bool is_tcp = random.Chance(0.2);
  site.BeginAttack("flood", "reflected");
  assault.sources.resize(random.Chance(0.5) ? 0 : site.Count(20, 2000));
  for (Address& source : assault.sources) source = site.Outsider();
  const uint16_t service =
      is_tcp ? random.OneOf<uint16_t>({80, 443, 22})
             : random.OneOf<uint16_t>({53, 53, 123, 123, 161, 19, 111, 137, 389, 500, 1900, 3702,
                                       5353, 11211, site.HighPort(), site.HighPort()});
  const double size = is_tcp ? 0 : random.LogUniform(60, 4000);
  const double variety = random.OneOf({0.0, 0.3, 0.9});
  const double repeats = random.OneOf({1.0, 1.0, 4.0, 100.0});
  const bool any_port = random.Chance(0.6);
  const bool resets = is_tcp && random.Chance(0.5);
  const double seconds = std::min(50.0, assault.seconds());
  Pour(site, assault, [&](double time, Route route) {
    route = {route.from, route.to, is_tcp ? kTcp : kUdp, any_port ? site.HighPort() : route.port,
             route.rtt,  service};
    const double packets = std::floor(random.LogUniform(1, repeats + 1));
    site.Send(time, route,
              {packets, std::min(9000.0, site.Around(size, variety)), resets ? packets : 0, 0,
               random.Uniform(0, seconds)},
              'H');
    // Servers that are gone send an error.
    if (!is_tcp && variety > 0.5 && random.Chance(0.1))
      site.Send(time, {site.Outsider(), route.to, kIcmp, 3}, {1, 60});
  });
}

void WithRequests(Site& site, Assault& assault) {
  Random& random = site.random;
  site.BeginAttack("flood", "HTTP requests");
  assault.sources.resize(std::max<size_t>(assault.sources.size(), 1), site.Outsider());
  assault.rate = random.LogUniform(120, 5000);
  const Talk talk{random.LogUniform(20, 1500), random.Chance(0.2) ? 0 : random.LogUniform(150, 3e4),
                  random.OneOf({1.0, 1.0, 3.0}), random.LogUniform(0.001, 10)};
  const double variety = random.OneOf({0.0, 0.05, 0.15});
  const double failing = random.OneOf({0.0, 0.1, 0.5});
  Pour(site, assault, [&](double time, const Route& route) {
    if (random.Chance(failing)) {
      site.Knock(time, route, Answer::kSilence, random.OneOf({1, 2, 3}));
    } else {
      site.Connect(time, route,
                   {site.Around(talk.sent, variety), talk.received, talk.turns,
                    site.Around(talk.seconds, 0.7)});
    }
  });
}

// Connections that are held open with a few bytes now and then, and replaced when they are dropped.
void ByHolding(Site& site, Assault& assault) {
  Random& random = site.random;
  site.BeginAttack("flood", "connections held open");
  assault.sources.resize(std::clamp<size_t>(assault.sources.size(), 1, 3), site.Outsider());
  assault.flows = site.Count(100, 1500);
  assault.rate = random.LogUniform(15, 5000);
  const double held = random.LogUniform(8, 400);
  const double pieces = random.Uniform(1, 4) + held / random.Uniform(5, 100);
  const Talk talk{random.Chance(0.1) ? 0 : random.LogUniform(30, 600) + 15 * pieces,
                  random.OneOf({0.0, random.Uniform(150, 700)}), pieces};
  const double variety = random.OneOf({0.01, 0.3});
  for (size_t wave = site.Count(1, 4); wave > 0; --wave) {
    Pour(site, assault, [&](double time, const Route& route) {
      site.Connect(
          time, route,
          {site.Around(talk.sent, 0.03), talk.received, talk.turns, site.Around(held, variety)});
    });
    assault.time += held;
  }
}

// Reflectors reply to every address of a network, so that no single one gets much.
void OverANetwork(Site& site, Assault& assault) {
  Random& random = site.random;
  const auto service = random.OneOf<uint16_t>({53, 123, 123, 161, 19, 389, 1900, 11211});
  const size_t hosts = site.Count(16, 250);
  const double size = random.LogUniform(200, 1472);
  const double packets = random.LogUniform(3, 5000);
  const double seconds = random.LogUniform(5, 120);
  assault.flows = hosts * site.Count(20, 60);
  assault.rate = static_cast<double>(assault.flows) / random.LogUniform(0.5, seconds);
  site.BeginAttack("flood", "reflected, over a network");
  Pour(site, assault, [&](double time, const Route& route) {
    site.Send(time,
              {route.from, Site::Along(route.to, random.Below(hosts)), kUdp, site.HighPort(),
               route.rtt, service},
              {site.Around(packets, 0.3), size, 0, 0, seconds});
  });
  site.EndAttack();
}

}  // namespace

void Flood(Site& site) {
  Random& random = site.random;
  const Address attacker = random.Chance(0.5) ? site.Insider() : site.Outsider();
  const Address busy = site.Insider();
  Assault assault{
      .route = site.LanOrWan(attacker, 0.5, kTcp, random.OneOf({80, 80, 80, 80, 443, 443, 8080})),
      .sources = {attacker},
      .time = site.Moment(),
      .rate = random.LogUniform(60, 200'000),
      .flows = site.Count(300, random.Chance(0.05) ? 100'000 : 6000)};
  if (busy != attacker && random.Chance(0.5)) assault.route.to = busy;
  const auto kind = random.OneOf({InOneFlow, InOneFlow, InOneFlow, WithTcpPackets, WithTcpPackets,
                                  WithTcpPackets, WithDatagrams, WithDatagrams, ByReflection,
                                  ByReflection, WithRequests, ByHolding, ByHolding});
  if (random.Chance(kind == WithTcpPackets || kind == WithDatagrams ? 0.6 : 0.2)) {
    assault.sources.resize(random.Chance(0.6) ? 0 : site.Count(3, 500));
    for (Address& source : assault.sources) source = site.Outsider();
  }
  if (kind == WithTcpPackets && random.Chance(0.3))
    assault.route.port = random.OneOf<uint16_t>({22, 53, 21, 445, 3389, site.HighPort()});
  kind(site, assault);
  site.EndAttack();
  // Others still come to the target, and are not part of the flood.
  if (random.Chance(0.3))
    Visit(site, assault.route.To(kTcp, 443), assault.time - 2, 20 * assault.seconds() + 10,
          random.Uniform(0, 0.2));
  if (assault.sources.size() != 1 && random.Chance(0.25)) {
    const size_t ports = site.Count(60, 1000);
    ScanPortsOf(site, assault.route.to, assault.time,
                assault.seconds() * random.Uniform(1, 3) / static_cast<double>(ports), ports);
  }
}

// Each source tries many ports or many hosts, as a scanner does, but none stands out from the
// crowd.
void FloodWidely(Site& site) {
  Random& random = site.random;
  const Address target = random.Chance(0.5) ? site.Insider() : site.QuietInsider();
  Assault assault{.route = site.Wan({}, target, random.Chance(0.65) ? kTcp : kUdp, 0),
                  .sources = std::vector<Address>(site.Count(15, 5000)),
                  .time = site.Moment(),
                  .rate = random.LogUniform(100, 20'000),
                  .flows = site.Count(2000, 12'000)};
  for (Address& source : assault.sources) source = site.Outsider();
  if (random.Chance(0.12)) return OverANetwork(site, assault);
  const bool is_tcp = assault.route.protocol == kTcp;
  const char flag = random.OneOf({'S', 'S', 'S', 'A', 'F', 'H'});
  const double refusing = random.OneOf({0.0, 0.0, random.Uniform(), 1.0});
  const double size = random.Chance(0.3) ? 0 : random.LogUniform(1, 1472);
  const size_t lowest = random.OneOf({1, 1024});
  site.BeginAttack("flood", is_tcp ? "TCP at random ports" : "UDP at random ports");
  Pour(site, assault, [&](double time, Route route) {
    route.port = lowest + random.Below(65536 - lowest);
    if (is_tcp) {
      site.Knock(time, route, random.Chance(refusing) ? Answer::kReset : Answer::kSilence, 1, flag);
    } else {
      site.Send(time, route, {1, size});
    }
  });
  site.EndAttack();
  const double each =
      static_cast<double>(assault.flows) / static_cast<double>(assault.sources.size());
  if (each < 100 && random.Chance(0.3)) {
    const size_t ports = site.Count(std::max(100.0, 10 * each), 2000);
    ScanPortsOf(site, target, assault.time, assault.seconds() / static_cast<double>(ports), ports);
  }
}

}  // namespace neuropulse::sim
