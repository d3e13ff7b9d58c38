// Harmless traffic that people cause.
#include <algorithm>
#include <cmath>

#include "simulate/traffic/actors.h"

namespace neuropulse::sim {
namespace {

void Fetch(Site& site, double time, const Route& route) {
  Random& random = site.random;
  const bool is_tls = route.port != 80;
  const double sent = (is_tls ? 500 : 100) + site.Around(900, 1.2);
  const double received =
      (is_tls ? random.OneOf({150, 4000, 6000}) : 150) + std::min(3e6, site.Around(4000, 2.2));
  const double idle = random.Chance(0.4) ? random.LogUniform(0.005, 1) : random.LogUniform(1, 280);
  if (route.protocol == kUdp) {
    site.Send(time, route,
              {4 + sent / 600 + received / 8000, random.Uniform(150, 900), 4 + received / 1200,
               random.Uniform(400, 1250), idle / 5});
  } else if (random.Chance(0.06)) {
    site.Connect(time, route, {.seconds = idle});  // Opened ahead, and never used.
  } else {
    site.Connect(time, route, {sent, received, 1 + std::floor(random.LogUniform(1, 12)), idle});
  }
}

Route WebServer(Site& site, const Address& host, double plain, double quic) {
  const uint16_t port = site.random.Chance(plain) ? 80 : 443;
  return site.Wan(host, site.Outsider(), port == 443 && site.random.Chance(quic) ? kUdp : kTcp,
                  port);
}

// What a page takes from one server, unless a filter blocks that.
void Load(Site& site, double time, const Route& route, double blocked) {
  Random& random = site.random;
  const bool fails = route.protocol == kTcp && random.Chance(blocked);
  const Answer failure = blocked > 0.05 && blocked < 0.2 ? Answer::kReset : Answer::kSilence;
  for (size_t i = random.Chance(0.7) ? 1 : site.Count(2, 12); i > 0; --i) {
    const double start = time + random.Exponential(0.1);
    if (fails) {
      site.Knock(start, route, failure, random.OneOf({1, 2, 3}));
    } else {
      Fetch(site, start, route);
    }
  }
}

void TransferFiles(Site& site, double time, const Route& control) {
  Random& random = site.random;
  const size_t files = site.Count(1, 150);
  const double start = time;
  const bool uploads = random.Chance(0.4);
  const bool is_active = random.Chance(0.3);
  for (size_t i = 0; i < files; ++i) {
    Route data = control.To(kTcp, site.HighPort());
    if (is_active) std::swap(data.from, data.to);
    const double size = std::min(2e6, site.Around(8000, 2));
    time = site.Connect(time + 3 * control.rtt + random.Exponential(0.3), data,
                        {uploads ? size : 0, uploads ? 0 : size});
  }
  const auto count = static_cast<double>(files);
  site.Connect(start, control, {80 + 40 * count, 400 + 150 * count, 6 + 3 * count, time - start});
}

}  // namespace

void Browse(Site& site, const Address& host) {
  Random& random = site.random;
  const bool has_proxy = random.Chance(0.12);
  const Route proxy =
      site.Lan(host, site.QuietInsider(), kTcp, random.OneOf({3128, 8080, 8000, 1080, 8118, 9090}));
  const double looks_up = has_proxy ? 0 : random.OneOf({0.0, 0.5, 0.9, 0.9, 1.0});
  const double blocked = random.OneOf({0.0, 0.0, 0.02, 0.1, 0.4});
  const double quic = random.OneOf({0.0, 0.2, 0.5});
  const double plain = random.OneOf({0.02, 0.1, 0.8});
  const double pause = random.LogUniform(2, 600);
  std::vector<Route> known;
  double time = site.Moment();
  for (size_t pages = site.Fitting(time, pause, random.LogUniform(2, 50)); pages > 0; --pages) {
    for (size_t servers = site.Count(1, 40); servers > 0; --servers) {
      time += random.Exponential(0.15);
      if (known.empty() || random.Chance(0.5)) known.push_back(WebServer(site, host, plain, quic));
      const Route route = has_proxy            ? proxy
                          : random.Chance(0.5) ? known.back()
                                               : random.OneOf(known);
      const double resolved = random.Chance(looks_up) ? site.LookUp(time, host) : time;
      Load(site, resolved, route, blocked);
    }
    time += random.Exponential(pause);
  }
}

// Downloads, backups and speed tests.
void Transfer(Site& site) {
  Random& random = site.random;
  const Route route =
      site.LanOrWan(site.Insider(), 0.4, kTcp,
                    random.OneOf({443, 443, 80, 22, 445, 2049, 873, 5201, 8080, 3306, 3260, 9000}));
  const double bytes = random.LogUniform(3e5, 1e9);
  const double rate = random.LogUniform(2e4, 3e8);
  const bool uploads = random.Chance(0.4);
  const double time = site.Moment();
  for (size_t i = random.Chance(0.7) ? 1 : site.Count(2, 16); i > 0; --i) {
    const double size = site.Around(bytes, 0.3);
    const double other = 500 + size * random.LogUniform(1e-6, 0.02);
    site.Connect(time + random.Exponential(0.3), route,
                 {uploads ? size : other, uploads ? other : size, 3, size / rate});
  }
}

// Calls, games, video, VPNs, log shipping and long sessions.
void Stream(Site& site) {
  Random& random = site.random;
  const uint16_t port =
      random.Chance(0.4)
          ? site.HighPort()
          : random.OneOf({443, 443, 1194, 51820, 4500, 3478, 4789, 2152, 514, 2055, 8801, 5060});
  Route route = site.LanOrWan(
      site.Insider(), 0.3,
      random.OneOf({kUdp, kUdp, kUdp, kUdp, kUdp, kTcp, kTcp, uint8_t{47}, uint8_t{50}}), port);
  if (random.Chance(0.3)) std::swap(route.from, route.to);
  const double seconds = random.LogUniform(10, 7200);
  if (route.protocol == kTcp) {
    const double turns = seconds * random.LogUniform(0.01, 100) + 2;
    site.Connect(
        site.Moment(), route,
        {turns * random.LogUniform(10, 600), turns * random.LogUniform(10, 3000), turns, seconds});
    return;
  }
  const bool is_one_way = random.Chance(0.25);
  const double packets = seconds * random.LogUniform(0.5, is_one_way ? 900 : 8000);
  if (is_one_way && random.Chance(0.3))
    route.to = Site::Along(Site::Named("239.1.1.0"), random.Below(200));
  site.Send(
      site.Moment(), route,
      {packets, random.LogUniform(40, 1400), is_one_way ? 0 : packets * random.LogUniform(0.1, 8),
       random.LogUniform(40, 1400), seconds});
}

void SharePeerToPeer(Site& site) {
  Random& random = site.random;
  const Address host = site.Insider();
  const uint16_t own_port = site.HighPort();
  const uint16_t usual_port = random.OneOf({6881, 6346, 51413, 4662, 30303, 8333, 4001, 9001});
  const double at_usual_port = random.Uniform(0, 0.45);
  const double dead = random.Uniform(0.15, 0.85);
  const double udp = random.OneOf({0.1, 0.5, 0.9});
  const double gap = random.LogUniform(0.01, 5);
  std::vector<Route> peers;
  double time = site.Moment();
  for (size_t i = site.Fitting(time, gap, random.LogUniform(80, 2000)); i > 0; --i) {
    time += random.Exponential(gap);
    peers.push_back(site.Wan(host, site.Outsider(), kTcp,
                             random.Chance(at_usual_port) ? usual_port : site.HighPort()));
    Route route = random.Chance(0.25) ? random.OneOf(peers) : peers.back();
    const bool answers = !random.Chance(dead);
    if (answers && random.Chance(0.15)) route = {route.to, host, kTcp, own_port, route.rtt};
    if (random.Chance(udp)) {
      route.protocol = kUdp;
      route.from_port = route.from == host ? own_port : 0;
      const double packets = random.OneOf({1, 1, 1, 2, 3, 8});
      site.Send(time, route,
                {packets, random.Uniform(20, 130), answers ? packets : 0, random.Uniform(20, 500),
                 3 * packets});
    } else if (answers) {
      site.Connect(time, route,
                   {site.Around(500, 1.5), std::min(5e6, site.Around(800, 2.5)), 3,
                    random.LogUniform(0.1, 200)});
    } else {
      site.Knock(time, route, random.Chance(0.25) ? Answer::kReset : Answer::kSilence,
                 random.OneOf({1, 2, 3, 3}));
    }
  }
}

// Logins that succeed, by people and by their scripts.
void Administer(Site& site) {
  Random& random = site.random;
  Route route =
      site.LanOrWan(site.Insider(), 0.6, kTcp, random.OneOf({22, 22, 22, 22, 21, 23, 3389, 5900}));
  double time = site.Moment();
  const bool is_script = route.port == 22 && random.Chance(0.6);
  const double gap =
      is_script ? random.OneOf({0.3, 1.0, 60.0, 300.0}) : random.LogUniform(30, 3000);
  const double variety = gap < 10 ? random.Uniform(0.5, 1.5) : random.Uniform(0, 0.6);
  const double sent = random.LogUniform(600, 20'000);
  const double received = random.LogUniform(600, 40'000);
  for (size_t i = site.Fitting(time, gap, random.LogUniform(1, is_script ? 120 : 8)); i > 0; --i) {
    if (route.port == 21) {
      TransferFiles(site, time, route);
    } else if (is_script) {
      site.Connect(time, route,
                   {2200 + site.Around(sent, variety), 2600 + site.Around(received, variety),
                    random.Uniform(12, 22), site.Around(0.3, 0.6)});
    } else if (random.Chance(0.15)) {
      site.Connect(time, route,
                   {random.Uniform(1200, 3000), random.Uniform(1200, 3500), 9,
                    random.Uniform(3, 20)});  // A typing mistake.
    } else {
      const double keys = random.LogUniform(20, 5000);
      site.Connect(time, route,
                   {2500 + 40 * keys, 3000 + keys * random.LogUniform(50, 1000), keys,
                    keys * random.LogUniform(0.2, 3)});
    }
    time += gap < 10 || !is_script ? random.Exponential(gap) : site.Around(gap, 0.01);
    if (is_script && gap < 10 && random.Chance(0.1)) route.to = site.QuietInsider();
  }
}

// A domain controller or a mail server: several ports of one host, again and again.
void UseOfficeServers(Site& site) {
  Random& random = site.random;
  const bool is_mail = random.Chance(0.4);
  const Route server = site.LanOrWan(site.Insider(), is_mail ? 0.3 : 0.9, kTcp,
                                     random.OneOf({110, 143, 993, 995, 587, 25}));
  const double gap = is_mail ? random.OneOf({60, 120, 300, 600}) : random.LogUniform(20, 900);
  const Talk check{random.LogUniform(50, 1800), random.LogUniform(200, 7000), 7, 0.1};
  const auto dynamic_port = static_cast<uint16_t>(49152 + random.Below(500));
  double time = site.Moment();
  for (size_t round = site.Fitting(time, gap, 60); round > 0; --round) {
    if (random.Chance(0.5)) site.LookUp(time, server.from);
    if (is_mail)
      site.Connect(time + 0.1, server,
                   {check.sent, check.received + (random.Chance(0.2) ? site.Around(2e4, 1) : 0),
                    check.turns, site.Around(0.2, 0.5)});
    for (size_t i = is_mail ? 0 : site.Count(1, 30); i > 0; --i) {
      const auto port =
          random.OneOf<uint16_t>({88, 88, 88, 135, 139, 389, 389, 445, 445, 3268, dynamic_port,
                                  static_cast<uint16_t>(dynamic_port + i % 4)});
      site.Connect(
          time + random.Exponential(1), server.To(kTcp, port),
          {site.Around(1500, 0.9), site.Around(1500, 1.2), port == 88 ? 1 : random.Uniform(2, 12),
           port == 88 ? 0 : random.LogUniform(0.005, 60)});
    }
    time += is_mail ? site.Around(gap, 0.01) : random.Exponential(gap);
  }
}

// Traceroute, and a call that looks for a way through NAT.
void TraceRoutes(Site& site) {
  Random& random = site.random;
  double time = site.Moment();
  for (size_t run = site.Count(1, 4); run > 0; --run) {
    const bool is_call = random.Chance(0.4);
    Route route =
        site.Wan(site.Insider(), site.Outsider(), kUdp, is_call ? site.HighPort() : 33434);
    const double gap = random.LogUniform(0.001, 2);
    const double size = is_call ? random.Uniform(20, 130) : random.OneOf({12, 24, 32});
    for (size_t probe = is_call ? site.Count(2, 10) : site.Count(15, 90); probe > 0; --probe) {
      time += random.Exponential(gap);
      site.Send(time, route, {is_call ? random.Uniform(1, 12) : 1, size, 0, 0, 3});
      ++route.port;
      if (!is_call && probe % 3 == 0)
        site.Send(time + route.rtt, {site.Outsider(), route.from, kIcmp, 11},
                  {3, 48, 0, 0, 2 * gap});
    }
    time += random.Exponential(60);
  }
}

// mtr probes each hop again and again, and over UDP takes the next port each time.
void WatchARoute(Site& site) {
  Random& random = site.random;
  Route route = site.Wan(site.Insider(), site.Outsider(), kUdp, random.OneOf({33000, 33434}));
  if (random.Chance(0.5)) route.from_port = site.HighPort();
  const size_t hops = site.Count(5, 30);
  const auto rounds = static_cast<double>(site.Count(10, 600));
  const double period = random.OneOf({0.2, 0.5, 1.0, 1.0, 1.0, 2.0, 5.0});
  const double size = random.Uniform(12, 72);
  const double start = site.Moment();
  if (random.Chance(0.5)) site.LookUp(start, route.from);
  const double gap = period / static_cast<double>(hops);
  double time = start;
  while (time < start + rounds * period) {
    site.Send(time, route, {1, size});
    time += gap;
    ++route.port;
  }
  for (size_t hop = 1; hop <= hops; ++hop) {
    const Route back = hop < hops ? Route{site.Outsider(), route.from, kIcmp, 11}
                                  : Route{route.to, route.from, kIcmp, 3};
    site.Send(start + gap * static_cast<double>(hop), back,
              {rounds, random.OneOf({28.0, size + 28, 140.0}), 0, 0, rounds * period});
  }
}

// A call or a camera guesses which port its peer's NAT will choose.
void PunchHoles(Site& site) {
  Random& random = site.random;
  const Address host = site.Insider();
  const Burst burst{std::floor(random.LogUniform(1, 30)), random.LogUniform(4, 130), 0, 0,
                    random.LogUniform(0.1, 20)};
  const double gap = random.LogUniform(0.001, 10);
  Route route = site.Wan(host, site.Outsider(), kUdp, 0);
  double time = site.Moment();
  for (size_t call = site.Count(1, 30); call > 0; --call) {
    route.from_port = site.HighPort();
    route.port = 10'000 + random.Below(55'000);
    for (size_t i = site.Count(3, 40); i > 0; --i, ++route.port)
      site.Send(time += random.Exponential(gap), route, burst);
    time += random.LogUniform(1, 600);
  }
}

// Browsing, copying and syncing on a file server or a directory, in connections that stay open.
void UseShares(Site& site) {
  Random& random = site.random;
  const Route route =
      site.LanOrWan(site.Insider(), 0.95, kTcp, random.OneOf({445, 445, 445, 139, 389}));
  const bool writes = random.Chance(0.25);
  const double sent = writes ? random.LogUniform(600, 30'000) : random.Uniform(70, 260);
  const double received = writes ? random.Uniform(80, 250) : sent * random.LogUniform(0.95, 40);
  for (size_t i = site.Count(1, 4); i > 0; --i) {
    const double turns = random.LogUniform(100, 20'000);
    site.Connect(site.Moment(), route,
                 {turns * sent, turns * received, turns,
                  std::min(7200.0, turns * random.LogUniform(0.0005, 3))});
    if (sent + received < 1200)
      site.Repack(turns * random.Uniform(1, 2), turns * random.Uniform(1, 1.4));
  }
}

// A host's programs go on trying their usual servers.
void LoseTheInternet(Site& site) {
  Random& random = site.random;
  const Address host = site.Insider();
  std::vector<Route> servers(site.Count(4, 70));
  for (Route& server : servers)
    server = site.Wan(host, site.Outsider(), kTcp,
                      random.OneOf({443, 443, 443, 443, 443, 80, 80, 5223, 5228, 993}));
  const Answer answer = random.Chance(0.7) ? Answer::kSilence : Answer::kReset;
  const double gap = random.LogUniform(0.1, 20);
  const double lookups = random.Uniform(0, 0.7);
  double time = site.Moment();
  for (size_t i = site.Fitting(time, gap, random.LogUniform(30, 600)); i > 0; --i) {
    time += random.Exponential(gap);
    if (random.Chance(lookups)) {
      site.Send(time, {host, site.resolver(), kUdp, 53},
                {random.OneOf({1.0, 2.0, 4.0}), site.Around(36, 0.2), 0, 0, 5});
    } else {
      site.Knock(
          time, random.OneOf(servers), answer,
          answer == Answer::kSilence ? random.OneOf({1, 2, 3, 3, 4, 5}) : random.OneOf({1, 3}));
    }
  }
}

}  // namespace neuropulse::sim
