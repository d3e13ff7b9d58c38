// Harmless traffic that programs make on a timer.
#include <algorithm>
#include <cmath>

#include "simulate/traffic/actors.h"

namespace neuropulse::sim {
namespace {

double TimerPeriod(Random& random, double shortest) {
  while (true) {
    const double period = random.OneOf({0.1, 0.5, 1.0, 2.0, 5.0, 10.0, 15.0, 30.0, 60.0, 60.0,
                                        120.0, 300.0, 300.0, 600.0, 900.0, 1800.0, 3600.0});
    if (period >= shortest) return random.Chance(0.7) ? period : period * random.Uniform(1, 2);
  }
}

// Calls act(time) until the site's time is up, or `most` times.
template <typename Act>
void Repeat(Site& site, double period, double most, const Act& act) {
  const double jitter = site.random.Chance(0.75) ? site.random.LogUniform(0.0002, 0.03)
                                                 : site.random.Uniform(0.05, 0.7);
  double time = site.Moment();
  for (size_t i = site.Fitting(time, period, most); i > 0; --i) {
    act(time);
    time += site.Around(period, jitter);
  }
}

// Port 0 stands for ping.
double DatagramSize(Random& random, uint16_t port) {
  if (port == 123) return 48;
  if (port == 53) return random.Uniform(24, 65);
  return port == 0 ? random.OneOf({8, 32, 56, 56, 64}) : random.LogUniform(20, 600);
}

std::vector<Route> Candidates(Site& site, uint8_t protocol, uint16_t port, bool of_one_host,
                              size_t count) {
  const Route first = site.LanOrWan(site.Insider(), 0.15, protocol, port);
  std::vector<Route> routes(count);
  for (Route& route : routes) {
    route = of_one_host ? first.To(protocol,
                                   site.random.OneOf<uint16_t>({80, 443, 8080, site.HighPort(),
                                                                site.HighPort(), site.HighPort()}))
                        : site.Wan(first.from, site.Outsider(), protocol, port);
  }
  return routes;
}

void Ping(Site& site, double time, const Route& route, double packets, double size, bool answered,
          double gap = 1) {
  site.Send(time, route.To(kIcmp, 8),
            {packets, size, answered ? packets : 0, size, gap * (packets - 1)});
}

}  // namespace

// Telemetry, updates and connectivity checks. They find their servers by name, and often share
// them.
void PollTheCloud(Site& site) {
  Random& random = site.random;
  const uint16_t port = random.OneOf({443, 443, 443, 443, 443, 443, 80, 80, 80, 8883, 5223, 8443});
  const bool is_plain = port == 80;
  const Talk talk{is_plain ? random.LogUniform(70, 900) : random.LogUniform(450, 9000),
                  is_plain ? random.LogUniform(100, 3e4) : random.LogUniform(200, 3e4),
                  is_plain ? 1 : random.Uniform(2, 7),
                  random.LogUniform(0.002, random.Chance(0.6) ? 1 : 120)};
  std::vector<Route> servers(random.Chance(0.5) ? 1 : site.Count(2, 12));
  for (Route& server : servers) server = site.Wan({}, site.Outsider(), kTcp, port);
  const double looks_up = random.OneOf({0.0, 0.2, 0.5, 1.0, 1.0, 1.0});
  const double period = TimerPeriod(random, looks_up == 1 ? 1 : is_plain ? 120 : 5);
  const double variety = random.Chance(0.2) ? 0 : random.LogUniform(0.002, 0.8);
  // As many as a beacon's, or the count alone would tell them apart.
  const double most = random.LogUniform(15, 1500);
  const double unsteadiness = random.LogUniform(0.02, 0.6);
  for (size_t clients = random.Chance(0.7) ? 1 : site.Count(2, 5); clients > 0; --clients) {
    const Address host = site.Insider();
    Repeat(site, period, most, [&](double time) {
      Route route = random.OneOf(servers);
      route.from = host;
      if (random.Chance(looks_up)) time = site.LookUp(time, host);
      site.Connect(time, route,
                   {site.Around(talk.sent, variety), site.Around(talk.received, variety),
                    talk.turns, site.Around(talk.seconds, unsteadiness)});
    });
  }
}

// Health checks, metrics, controllers and smart homes.
void PollNeighbours(Site& site) {
  Random& random = site.random;
  const uint16_t port = random.Chance(0.2)
                            ? site.HighPort()
                            : random.OneOf({80, 80, 80, 443, 8080, 8009, 502, 102, 20000, 44818,
                                            9100, 10050, 161, 3306, 6379, 1883, 631});
  const Route route = site.Lan(site.Insider(), site.QuietInsider(),
                               port == 161 || random.Chance(0.1) ? kUdp : kTcp, port);
  const bool is_empty = random.Chance(0.15);
  const Talk talk{random.LogUniform(12, 1500), random.LogUniform(10, 3e4),
                  std::floor(random.LogUniform(1, 10)), random.LogUniform(0.0005, 1)};
  const double variety = random.OneOf({0.0, 0.0, 0.02, 0.5});
  const bool shakes_hands = random.Chance(0.9);
  Repeat(site, TimerPeriod(random, 0.1), random.LogUniform(30, 2000), [&](double time) {
    if (route.protocol == kUdp || !shakes_hands) {
      site.Send(time, route,
                {talk.turns, std::min(talk.sent, 300.0), talk.turns, std::min(talk.received, 900.0),
                 talk.seconds},
                'D');
    } else if (is_empty) {
      site.Knock(time, route, port % 2 == 0 ? Answer::kOpenThenReset : Answer::kHalfOpen);
    } else {
      site.Connect(time, route,
                   {site.Around(talk.sent, variety), site.Around(talk.received, variety),
                    talk.turns, site.Around(talk.seconds, 0.3)});
    }
  });
}

// NTP, and other small datagrams on a timer: lookups of one name, keep-alives and pings.
void KeepTime(Site& site) {
  Random& random = site.random;
  const uint16_t port = random.OneOf({123, 123, 123, 53, 53, 3478, 5060, 443, 0, 0, 10001});
  const Address host = site.Insider();
  const double size = DatagramSize(random, port);
  const double reply = port == 53 ? size + random.LogUniform(1, 300) : size;
  const double period = TimerPeriod(random, port == 123 ? 30 : 1);
  const double packets = random.OneOf({1, 1, 1, 2, 4});
  const double answers = random.OneOf({1.0, 1.0, 0.95, 0.0});
  for (size_t servers = site.Count(1, port == 123 ? 25 : 3); servers > 0; --servers) {
    Route route = site.LanOrWan(host, 0.2, kUdp, port);
    if (port == 53 && random.Chance(0.6)) route.to = site.resolver();
    if (port == 0 && period < 60) {
      Ping(site, site.Moment(), route, random.LogUniform(4, 5000),
           random.Chance(0.1) ? random.OneOf({1000, 1400, 1472}) : size, answers > 0,
           std::max(0.2, period));
      continue;
    }
    Repeat(site, period, random.LogUniform(10, 300), [&](double time) {
      if (port == 0) return Ping(site, time, route, packets, size, random.Chance(answers));
      site.Send(
          time, route,
          {packets, size, random.Chance(answers) ? packets : 0, reply, random.OneOf({0.001, 5.0})});
    });
  }
}

// The same hosts round after round, and most of them answer.
void Monitor(Site& site) {
  Random& random = site.random;
  const Address host = site.Insider();
  const uint16_t port = random.OneOf({0, 0, 0, 161, 22, 80, 443, 9100, 10050, 445, 53});
  const double share_of_lan = random.OneOf({1.0, 1.0, 0.0});
  std::vector<Route> watched(site.Count(4, 150));
  for (Route& route : watched)
    route = site.LanOrWan(host, share_of_lan, port == 161 || port == 53 ? kUdp : kTcp, port);
  const auto down =
      static_cast<size_t>(random.Uniform(0, 0.2) * static_cast<double>(watched.size()));
  const double gap = random.LogUniform(0.001, 0.4);
  const double pings = random.OneOf({1, 3, 5});
  const Talk talk{random.LogUniform(20, 800), random.LogUniform(20, port == 22 ? 1100 : 2e4)};
  Repeat(site, TimerPeriod(random, 60), 1000 / static_cast<double>(watched.size()),
         [&](double time) {
           for (size_t i = 0; i < watched.size(); ++i) {
             time += gap;
             const bool is_up = (i * 7919) % watched.size() >= down;
             if (port == 0) {
               Ping(site, time, watched[i], pings, 56, is_up);
             } else if (watched[i].protocol == kUdp) {
               site.Send(time, watched[i],
                         {pings, 45, is_up ? pings : 0, site.Around(120, 0.5), 0.05});
             } else if (is_up) {
               site.Connect(time, watched[i], talk);
             } else {
               site.Knock(time, watched[i], Answer::kSilence, 3);
             }
           }
         });
}

// Announcements and searches on a LAN. Nothing answers a group, so replies are flows of their own.
void Chatter(Site& site) {
  Random& random = site.random;
  const uint16_t port = random.Chance(0.3)
                            ? site.HighPort()
                            : random.OneOf({5353, 1900, 5355, 137, 138, 67, 17500, 3702, 47808});
  const Address group =
      random.Chance(0.3)
          ? Site::Along(site.resolver(), 254)
          : Site::Named(random.OneOf({"224.0.0.251", "239.255.255.250", "255.255.255.255"}));
  Route route = site.Lan(
      site.Insider(), group,
      random.OneOf({kUdp, kUdp, kUdp, kUdp, kUdp, kUdp, kIcmp, uint8_t{2}, uint8_t{112}}), port);
  if (route.protocol == kIcmp) route.port = random.OneOf({3, 5, 9, 11});
  if (route.protocol == kIcmp && route.port != 9) route.to = site.Outsider();
  const Burst burst{std::floor(random.LogUniform(1, 12)), random.LogUniform(20, 500), 0, 0,
                    random.LogUniform(0.001, 30)};
  std::vector<Address> repliers(route.protocol == kUdp && random.Chance(0.4) ? site.Count(1, 8)
                                                                             : 0);
  for (Address& replier : repliers) replier = site.QuietInsider();
  const bool changes_port = random.Chance(0.6);
  Repeat(site, TimerPeriod(random, changes_port ? 0.1 : 30), random.LogUniform(10, 700),
         [&](double time) {
           route.from_port = changes_port ? site.HighPort() : port;
           site.Send(time, route, burst);
           for (const Address& replier : repliers) {
             site.Send(time + route.rtt,
                       {replier, route.from, kUdp, route.from_port, route.rtt, port},
                       {1, site.Around(2 * burst.size, 0.2)});
           }
         });
}

void RetryADeadServer(Site& site) {
  Random& random = site.random;
  const bool is_local = random.Chance(0.6);
  const uint16_t port = is_local && random.Chance(0.3)
                            ? site.HighPort()
                            : random.OneOf({443, 443, 80, 80, 8080, 445, 22, 3306, 502, 102, 9100,
                                            10051, 1883, 5223, 53, 389, 25});
  Route route = site.LanOrWan({}, is_local ? 1 : 0, kTcp, port);
  const Answer answer = random.Chance(0.5) ? Answer::kSilence : Answer::kReset;
  const double tries =
      answer == Answer::kSilence ? random.OneOf({1, 2, 3, 3, 5}) : random.OneOf({1, 1, 3});
  const double period = TimerPeriod(random, 0.5);
  const double looks_up = random.OneOf({0, 1});
  for (size_t clients = site.Count(1, 4); clients > 0; --clients) {
    route.from = site.Insider();
    Repeat(site, period, random.LogUniform(10, 1500), [&](double time) {
      site.Knock(random.Chance(looks_up) ? site.LookUp(time, route.from) : time, route, answer,
                 tries);
    });
  }
}

// A game, a VPN or a call tries a list of servers or ports. Only a short list may fail as a whole.
void ChooseAServer(Site& site) {
  Random& random = site.random;
  const uint8_t protocol = random.OneOf({kTcp, kTcp, kUdp, kUdp, kIcmp});
  const uint16_t port = protocol == kIcmp
                            ? 8
                            : random.OneOf<uint16_t>({443, 443, 80, 53, 123, 137, 3478,
                                                      site.HighPort(), site.HighPort()});
  const bool of_one_host = protocol != kIcmp && random.Chance(0.25);
  const double alive = random.OneOf({0.0, 0.0, 0.3, 0.7, 0.95});
  const double most = alive > 0.5 ? 250 : 16;
  const std::vector<Route> routes =
      Candidates(site, protocol, port, of_one_host, site.Count(3, of_one_host ? 8 : most));
  const double gap = random.LogUniform(0.0002, 5);
  const double tries = random.OneOf({1, 1, 2, 3, 5});
  const double size = random.LogUniform(8, 500);
  const Answer failure = random.Chance(0.7) ? Answer::kSilence : Answer::kReset;
  const bool talks = random.Chance(0.7);
  const double reply_size = protocol == kIcmp ? size : 2 * size;
  Repeat(site, TimerPeriod(random, 10), random.LogUniform(1, 6), [&](double time) {
    for (size_t i = 0; i < routes.size(); ++i) {
      time += random.Exponential(gap);
      const bool is_up = static_cast<double>(i * 37 % 100) < 100 * alive;
      if (protocol != kTcp) {
        site.Send(time, routes[i], {tries, size, is_up ? tries : 0, reply_size, tries});
      } else if (is_up) {
        site.Connect(time, routes[i],
                     talks ? Talk{site.Around(size, 0.3), site.Around(4 * size, 0.5)} : Talk{});
      } else {
        site.Knock(time, routes[i], failure, failure == Answer::kSilence ? tries : 1);
      }
    }
  });
}

// Neighbour discovery and group membership go to many groups. A router reports errors to many
// hosts.
void FindNeighbours(Site& site) {
  Random& random = site.random;
  const bool is_router = random.Chance(0.5);
  const Address host = site.Insider();
  const uint16_t type = is_router ? random.OneOf({3, 3, 3, 5, 11}) : 10;
  std::vector<Route> routes(site.Count(3, is_router ? 500 : 60));
  for (Route& route : routes) {
    route = is_router ? site.Wan(host, site.Outsider(), kIcmp, type)
                      : site.Lan(host, Site::Along(Site::Named("224.1.0.0"), random.Below(60'000)),
                                 kIcmp, type);
  }
  const double gap = random.LogUniform(0.05, 200);
  double time = site.Moment();
  for (size_t i = site.Fitting(time, gap, 500); i > 0; --i) {
    time += random.Exponential(gap);
    site.Send(
        time, random.OneOf(routes),
        {random.OneOf({1.0, 1.0, 3.0}), random.LogUniform(24, is_router ? 500 : 40), 0, 0, 2});
  }
}

// A router asks each neighbour now and then whether it is still there, as IPv6 has it do.
void ProbeNeighbours(Site& site) {
  Random& random = site.random;
  const Address router = site.Insider();
  std::vector<Route> routes(site.Count(5, 300));
  for (Route& route : routes) route = site.Lan(router, site.QuietInsider(), kIcmp, 10);
  // An answer from another of the neighbour's addresses is a flow of its own.
  const double answered = random.OneOf({0.0, 0.5, 0.95});
  const double gap = random.LogUniform(0.1, 60);
  double time = site.Moment();
  for (size_t i = site.Count(30, 800); i > 0; --i) {
    const double packets = random.OneOf({1, 1, 2, 3});
    site.Send(time += random.Exponential(gap), random.OneOf(routes),
              {packets, random.OneOf({16.0, 24.0, 24.0}), random.Chance(answered) ? packets : 0, 16,
               random.LogUniform(1, 60)});
  }
}

// Logins with a key on server after server, to run a check or a task. They succeed, so they are
// longer than a guess, and the server does not delay them.
void ManageServers(Site& site) {
  Random& random = site.random;
  const Address host = site.Insider();
  const uint16_t port = random.OneOf<uint16_t>({22, 22, 22, 22, 22, 445, 5985, site.HighPort()});
  std::vector<Route> servers(site.Count(2, 120));
  const double share_of_lan = random.OneOf({1.0, 1.0, 0.0});
  for (Route& server : servers) server = site.LanOrWan(host, share_of_lan, kTcp, port);
  const Talk talk{2300 + random.LogUniform(500, 30'000), 2500 + random.LogUniform(500, 30'000),
                  random.Uniform(9, 25), random.LogUniform(0.1, 1.5)};
  const double variety = random.LogUniform(0.003, 0.4);
  const size_t tasks = site.Count(1, 15);
  const double period = TimerPeriod(random, 60);
  const size_t logins = servers.size() * tasks;
  const double gap = random.LogUniform(0.01, period / static_cast<double>(logins) + 0.02);
  Repeat(site, period, 1 + 800 / static_cast<double>(logins), [&](double time) {
    for (size_t i = 0; i < logins; ++i) {
      site.Connect(time += random.Exponential(gap), servers[i % servers.size()],
                   {site.Around(talk.sent, variety), site.Around(talk.received, variety),
                    talk.turns, site.Around(talk.seconds, 0.4)});
    }
  });
}

// Many clients of one program make the same call to one server: mail checks, agents and tickets.
void CallInFromMany(Site& site) {
  Random& random = site.random;
  const auto port = random.OneOf<uint16_t>(
      {993, 993, 995, 587, 443, 443, 80, 88, 88, 389, 5060, 3306, site.HighPort()});
  const uint8_t protocol = port == 5060 || (port == 88 && random.Chance(0.6)) ? kUdp : kTcp;
  const Address server = site.Insider();
  const bool is_public = port != 88 && random.Chance(0.4);
  std::vector<Route> clients(site.Count(3, 150));
  for (Route& client : clients) {
    client = is_public ? site.Wan(site.Outsider(), server, protocol, port)
                       : site.Lan(site.QuietInsider(), server, protocol, port);
  }
  const Talk talk{random.LogUniform(200, 3000), random.LogUniform(300, 9000), random.Uniform(1, 9),
                  random.LogUniform(0.003, port > 443 && port < 1024 ? 0.6 : 5)};
  const double variety = random.OneOf({0.0, 0.02, 0.3});
  const double gap = random.LogUniform(0.3, 60);
  double time = site.Moment();
  for (size_t i = site.Count(40, 600); i > 0; --i) {
    const Route route = random.OneOf(clients);
    time += random.Exponential(gap);
    const auto call = [&](double at, double sent, double received) {
      return protocol == kUdp
                 ? site.Send(at, route, {1, std::min(sent, 1400.0), 1, std::min(received, 1400.0)})
                 : site.Connect(at, route,
                                {sent, received, port == 88 ? 1 : talk.turns,
                                 port == 88 ? 0 : site.Around(talk.seconds, 0.4)});
    };
    if (port != 88) {
      call(time, site.Around(talk.sent, variety), site.Around(talk.received, variety));
      continue;
    }
    // The first request for a ticket is always refused, and the second has the proof.
    double at = call(time, random.Uniform(150, 250), random.Uniform(150, 230));
    at = call(at, random.Uniform(230, 340), random.Uniform(1200, 1800));
    for (size_t more = random.Below(4); more > 0; --more)
      at = call(at, random.Uniform(1200, 1800), random.Uniform(1200, 1800));
  }
}

// The ends of connections that began before the sensor did, or that it had forgotten.
void JoinMidway(Site& site) {
  Random& random = site.random;
  const Address host = site.Insider();
  const double spread = random.LogUniform(1, site.seconds() + 2);
  std::vector<Route> servers(site.Count(1, 60));
  for (Route& server : servers)
    server = site.Wan(host, site.Outsider(), kTcp, random.OneOf({443, 443, 443, 80, 5222, 993}));
  for (size_t i = site.Count(3, 200); i > 0; --i) {
    Route route = random.OneOf(servers);
    const double time = random.Uniform(0, spread);
    if (random.Chance(0.3))
      route = {route.to, route.from, kTcp, site.HighPort(), route.rtt, route.port};
    if (random.Chance(0.5)) {
      site.Knock(time, route, random.Chance(0.8) ? Answer::kSilence : Answer::kReset,
                 random.OneOf({1, 1, 2, 4}), random.OneOf({'A', 'F', 'R'}));
    } else {
      const double packets = random.LogUniform(1, 200);
      site.Send(time, route,
                {packets, random.LogUniform(1, 1400), random.Chance(0.85) ? packets : 0,
                 random.LogUniform(1, 1400), random.LogUniform(0.01, 200)},
                'D');
    }
  }
}

}  // namespace neuropulse::sim
