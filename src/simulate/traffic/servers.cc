// Harmless traffic at high rates, or with many hosts.
#include <algorithm>
#include <cmath>

#include "simulate/traffic/actors.h"

namespace neuropulse::sim {

namespace {

void Ask(Site& site, double time, const Route& route, bool fails) {
  const double size = route.port == 123  ? 48
                      : route.port == 53 ? site.Around(45, 0.2)
                                         : site.Around(300, 0.8);
  const double packets = route.port < 124 ? 1 : site.random.LogUniform(1, 200);
  site.Send(time, route,
            {packets, std::min(size, 1400.0), fails ? 0 : packets,
             route.port == 123 ? 48 : std::min(1400.0, size + site.Around(100, 1)), packets / 20});
}

}  // namespace

void Visit(Site& site, const Route& server, double time, double seconds, double failing,
           double most) {
  Random& random = site.random;
  const size_t visits = site.Count(20, most);
  const double regulars = random.Uniform(0.2, 0.95);
  const double received = random.LogUniform(500, 5e4);
  const double idle = random.LogUniform(0.01, 30);
  const double unused = random.Uniform(0, 0.15);
  std::vector<Route> clients;
  for (size_t i = 0; i < visits; ++i) {
    if (clients.empty() || !random.Chance(regulars))
      clients.push_back(site.Wan(site.Outsider(), server.to, server.protocol, server.port));
    const Route route = random.Chance(0.5) ? clients.back() : random.OneOf(clients);
    time += random.Exponential(seconds / static_cast<double>(visits));
    const bool fails = random.Chance(failing);
    if (route.protocol == kUdp) {
      Ask(site, time, route, fails);
    } else if (fails) {
      site.Knock(time, route, Answer::kSilence, random.OneOf({2, 3}));
    } else if (random.Chance(unused)) {
      site.Connect(time, route, {.seconds = random.LogUniform(0.01, 30)});
    } else {
      site.Connect(time, route,
                   {site.Around(1200, 0.9), std::min(3e6, site.Around(received, 1.5)),
                    random.LogUniform(1, 8), site.Around(idle, 1)});
    }
    site.Excuse();
  }
}

void Serve(Site& site) {
  Random& random = site.random;
  const uint16_t port =
      random.OneOf({443, 443, 443, 80, 80, 53, 53, 123, 25, 993, 27015, 8080, 22, 445});
  const bool is_udp =
      port == 53 || port == 123 || port == 27015 || (port == 443 && random.Chance(0.2));
  Visit(site, {{}, site.Insider(), is_udp ? kUdp : kTcp, port}, site.Moment(),
        random.LogUniform(3, 3600), random.OneOf({0.0, 0.01, 0.05}));
}

// The resolver and the servers of a large site, or a public server of names or time. Nearly every
// request is answered.
void ServeACrowd(Site& site) {
  Random& random = site.random;
  const bool is_public = random.Chance(0.45);
  const uint16_t port = random.OneOf({53, 53, 123});
  const Address server = random.Chance(0.5) ? site.Insider() : site.QuietInsider();
  std::vector<Route> clients(site.Count(100, is_public ? 100'000 : 30'000));
  for (Route& client : clients) {
    client = is_public ? site.Wan(site.Outsider(), server, kUdp, port)
                       : site.Lan(site.QuietInsider(), server, kUdp, port);
    if (port == 123 && random.Chance(0.3)) client.from_port = 123;
  }
  if (random.Chance(0.5)) {  // The sensor is next to the server, which answers from its cache.
    const double delay = random.LogUniform(0.00005, 0.03);
    for (Route& client : clients) client.rtt = delay;
  }
  std::vector<Route> others(is_public ? 0 : random.Below(6));
  for (Route& other : others)
    other = site.LanOrWan({}, 0.5, kTcp, random.OneOf({443, 443, 445, 389, 88, 80, 1433, 993}));
  const double received = random.LogUniform(1500, 20'000);
  const double lasting = random.LogUniform(0.05, 3);
  const double failing = random.OneOf({0.0, 0.0, 0.005, 0.03});
  double gap = 1 / random.LogUniform(10, 2000);
  double time = site.Moment();
  for (size_t i = site.Count(3000, 60'000); i > 0; --i) {
    if (random.Chance(1e-4)) gap = 1 / random.LogUniform(10, 2000);
    const Route client = random.OneOf(clients);
    Ask(site, time += random.Exponential(gap), client, random.Chance(failing));
    if (others.empty() || random.Chance(0.5)) continue;
    Route next = random.OneOf(others);
    next.from = client.from;
    site.Connect(time + 0.05, next,
                 {site.Around(1200, 1), site.Around(received, 1.5), random.LogUniform(1, 6),
                  site.Around(lasting, 1.5)});
  }
}

// Other servers deliver mail, and people send theirs. The replies are alike, as they are to a
// guess, but each message has a size of its own.
void ReceiveMail(Site& site) {
  Random& random = site.random;
  const Address server = site.Insider();
  const uint16_t port = random.OneOf({25, 25, 587, 465});
  const double message = random.LogUniform(3000, 60'000);
  const double replies =
      random.Chance(0.25) ? random.Uniform(300, 900) : random.Uniform(2000, 7000);
  const double checking = random.LogUniform(0.1, 8);
  const double regulars = random.Uniform(0, 0.9);
  const double gap = random.LogUniform(0.5, 60);
  const double short_ones = random.Uniform(0, 0.5);  // Notices, and mail that is turned away.
  std::vector<Route> senders;
  double time = site.Moment();
  for (size_t i = site.Count(100, 1500); i > 0; --i) {
    const bool is_short = random.Chance(short_ones);
    const bool is_new = senders.empty() || !random.Chance(regulars);
    if (is_new) senders.push_back(site.Wan(site.Outsider(), server, kTcp, port));
    site.Connect(time += random.Exponential(gap), is_new ? senders.back() : random.OneOf(senders),
                 {is_short ? random.LogUniform(300, 3000) : 500 + site.Around(message, 1.5),
                  site.Around(replies, 0.04), random.Uniform(6, 12), site.Around(checking, 0.5)});
  }
}

// An antivirus or a mail filter asks about each file or sender, with a hash or an address in the
// name. The answer is one address, or that there is none.
void AskForReputations(Site& site) {
  Random& random = site.random;
  const Address host = site.Insider();
  Route route = site.LanOrWan(host, 0.3, kUdp, 53);
  if (random.Chance(0.7)) route.to = site.resolver();
  route.rtt = random.LogUniform(0.002, 0.15);
  const double size = random.Uniform(55, 135);
  const double variety = random.LogUniform(0.005, 0.12);
  const double listed = random.Uniform(0, 0.85);
  const double ordinary = random.OneOf({0.0, 0.05, 0.3, 0.6});
  const double denial = random.Uniform(45, 100);
  const double lists = size < 80 ? random.OneOf({1, 3, 8}) : 1;
  const double gap = lists / random.LogUniform(0.05, 6);
  double time = site.Moment();
  for (size_t i = site.Count(100, 1500); i > 0; --i) {
    time += random.Exponential(random.Chance(1 / lists) ? gap : 0.002);
    if (random.Chance(ordinary / 3)) {
      for (size_t burst = site.Count(1, 8); burst > 0; --burst)
        site.LookUp(time += random.Exponential(0.2), host);
    }
    const double query = site.Around(size, variety);
    site.Send(time, route,
              {1, query, 1,
               query + (random.Chance(listed) ? random.OneOf({16, 16, 16, 32, 64})
                                              : site.Around(denial, 0.1))});
  }
  if (random.Chance(0.3)) Browse(site, host);
}

// A file server or a domain controller that each of many clients uses now and then.
void ServeAnOffice(Site& site) {
  Random& random = site.random;
  const Route first = site.Lan({}, site.QuietInsider(), kTcp,
                               random.OneOf({445, 445, 389, 88, 135, 1433, 3306, 5432, 993}));
  std::vector<Address> clients(site.Count(20, 10'000));
  for (Address& client : clients) client = site.QuietInsider();
  const Talk talk{random.LogUniform(500, 3000), random.LogUniform(1000, 10'000), 1,
                  random.LogUniform(0.02, 3)};
  const double gap = random.LogUniform(0.05, 10);
  double time = site.Moment();
  for (size_t i = site.Count(200, 3000); i > 0; --i) {
    Route route = first;
    route.from = random.OneOf(clients);
    site.Connect(time += random.Exponential(gap), route,
                 {site.Around(talk.sent, 1), site.Around(talk.received, 1.4),
                  random.LogUniform(1, 10), site.Around(talk.seconds, 1.5)});
  }
}

// A load test, a reverse proxy, or a program that opens a connection for each query.
void TestLoad(Site& site) {
  Random& random = site.random;
  const uint16_t port =
      random.OneOf({80, 80, 80, 8080, 8080, 443, 3000, 9000, 3306, 5432, 6379, 9200, 389, 25});
  const Route route = site.LanOrWan(site.Insider(), 0.85, kTcp, port);
  const bool is_web = port == 80 || port == 8080 || port == 443;
  const Talk talk{
      random.LogUniform(is_web ? 70 : 300, 3000), random.LogUniform(is_web ? 150 : 500, 1e5),
      is_web ? random.OneOf({1, 1, 1, 4}) : random.Uniform(3, 20), random.LogUniform(0.0005, 0.5)};
  const double variety = is_web ? random.OneOf({0.0, 0.02, 0.5, 1.0}) : random.Uniform(0.3, 1.2);
  const double gap = 1 / random.LogUniform(0.5, variety > 0.2 ? 300 : 60);
  const bool is_even = random.Chance(0.5);
  double time = site.Moment();
  for (size_t i = site.Count(100, 3000); i > 0; --i) {
    site.Connect(time, route,
                 {site.Around(talk.sent, variety / 2), site.Around(talk.received, variety),
                  talk.turns, site.Around(talk.seconds, 0.5)});
    time += is_even ? site.Around(gap, 0.1) : random.Exponential(gap);
  }
}

// A busy client or forwarder that asks one resolver, or a resolver that asks the whole Internet.
void ResolveNames(Site& site) {
  Random& random = site.random;
  const Address host = random.Chance(0.5) ? site.resolver() : site.Insider();
  std::vector<Route> servers(random.Chance(0.6) ? site.Count(1, 3) : site.Count(30, 1500));
  const bool is_encrypted = random.Chance(0.08);
  for (Route& server : servers)
    server = site.LanOrWan(host, servers.size() < 4 ? 0.5 : 0, kUdp, is_encrypted ? 443 : 53);
  const double gap = 1 / random.LogUniform(0.2, 400);
  // EDNS and cookies add 11 and 12 bytes to a query, and reputation services have long names.
  const double size = is_encrypted ? random.Uniform(100, 512)
                                   : random.Uniform(28, 42) + random.OneOf({0, 0, 0, 11, 11, 23});
  const double long_names = random.OneOf({0.0, 0.01, 0.1});
  const double answer = random.LogUniform(20, servers.size() < 4 ? 160 : 500);
  const double lost = random.OneOf({0.0, 0.01, 0.05, 0.2});
  double time = site.Moment();
  if (servers.size() < 4 && random.Chance(0.25)) {  // All from one port.
    const double queries = random.LogUniform(50, 1e5);
    site.Send(time, servers[0],
              {queries, size, queries * (1 - lost), size + answer, queries * gap});
    return;
  }
  for (size_t i = site.Count(100, 3000); i > 0; --i) {
    const Route route =
        servers[random.Chance(0.4) ? site.Count(1, static_cast<double>(servers.size())) - 1
                                   : random.Below(servers.size())];
    const double query =
        site.Around(size, 0.15) + (random.Chance(long_names) ? random.Uniform(20, 110) : 0);
    const double reply = query + std::min(1300.0, site.Around(answer, 0.8));
    const double packets = random.Chance(0.9) ? 1 : 2;
    if (random.Chance(0.02)) {
      site.Connect(time, route.To(kTcp, route.port), {query, 3 * reply});
    } else {
      site.Send(
          time, route,
          {packets, query, random.Chance(lost) ? 0 : packets, reply, random.LogUniform(0.0001, 2)});
    }
    time += random.Exponential(gap);
  }
}

// A proxy, a crawler or a mail relay: many hosts on one port, and most of them answer.
void Crawl(Site& site) {
  Random& random = site.random;
  const Address host = site.Insider();
  const uint16_t port = random.OneOf({443, 443, 80, 25});
  const double gap = 1 / random.LogUniform(0.1, 100);
  const double dead = random.Uniform(0, 0.25);
  const double looks_up = random.OneOf({0.0, 1.0, 1.0});
  double time = site.Moment();
  for (size_t i = site.Count(50, 1500); i > 0; --i) {
    time += random.Exponential(gap);
    const Route route = site.Wan(host, site.Outsider(), kTcp, port);
    const double start = random.Chance(looks_up) ? site.LookUp(time, host) : time;
    if (random.Chance(dead)) {
      site.Knock(start, route, Answer::kSilence, 3);
    } else {
      site.Connect(start, route,
                   {site.Around(1000, 1), site.Around(port == 25 ? 700 : 2e4, 1.2), 4,
                    random.LogUniform(0.01, 30)});
    }
  }
}

// What any public address gets all day: a probe or two from each of many hosts. None is an
// incident.
void DrawStrayProbesAt(Site& site, const Address& host, double start) {
  Random& random = site.random;
  const double gap = random.LogUniform(0.3, 60);
  const Answer answer = random.Chance(0.6) ? Answer::kSilence : Answer::kReset;
  std::vector<Address> seen;
  double time = start;
  for (size_t i = site.Count(100, 1200); i > 0; --i) {
    time += random.Exponential(gap);
    seen.push_back(site.Outsider());
    const uint16_t port =
        random.Chance(0.5) ? site.HighPort()
                           : random.OneOf({22, 23, 80, 443, 445, 3389, 5060, 8080, 1433, 53, 123});
    const Route route =
        site.Wan(random.Chance(0.3) ? random.OneOf(seen) : seen.back(), host, kTcp, port);
    const double kind = random.Uniform();
    if (kind < 0.8) {
      site.Knock(time, route, answer, random.OneOf({1, 1, 1, 2}));
    } else if (kind < 0.85) {
      site.Knock(time, {route.from, host, kTcp, site.HighPort(), route.rtt, 443}, Answer::kSilence,
                 1, 'H');
    } else {
      site.Send(time, kind < 0.95 ? route.To(kUdp, port) : route.To(kIcmp, 8),
                {1, random.LogUniform(8, 400)});
      if (kind < 0.95 && answer == Answer::kReset)
        site.Send(time, {host, route.from, kIcmp, 3}, {1, random.LogUniform(36, 430)});
    }
  }
  // Peers of whoever had the address before keep calling.
  for (size_t peers = random.Below(4); peers > 0; --peers) {
    const Route route = site.Wan(site.Outsider(), host, kTcp, site.HighPort());
    const double period = random.LogUniform(5, 300);
    const double tries = random.OneOf({1, 2, 3, 3, 4});
    double call = random.Uniform(std::min(start + 30 * gap, time), time);
    for (size_t i = site.Count(10, 300); i > 0 && call < time; --i) {
      site.Knock(call, route, answer, tries);
      if (tries > 2 && answer == Answer::kSilence) site.Knock(call + 7, route, answer);
      call += site.Around(period, 0.1);
    }
  }
}

void DrawStrayProbes(Site& site) {
  const Address host = site.Insider();
  DrawStrayProbesAt(site, host, site.Moment());
}

}  // namespace neuropulse::sim
