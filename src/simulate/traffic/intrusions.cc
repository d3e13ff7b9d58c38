// Command and control, and tunnels.
#include <algorithm>
#include <cmath>

#include "simulate/traffic/actors.h"

namespace neuropulse::sim {
namespace {

void BeaconAlive(Site& site, const Route& route, double period, size_t count) {
  Random& random = site.random;
  const bool is_tls = route.port == 443 || route.port == 8443;
  const Talk talk{is_tls ? random.LogUniform(500, 3000) : random.LogUniform(60, 1500),
                  is_tls ? random.LogUniform(300, 6000) : random.LogUniform(20, 2000),
                  is_tls ? random.Uniform(2, 5) : 1, random.LogUniform(0.002, 1)};
  const double jitter = random.Chance(0.3) ? 0.005 : random.Uniform(0.05, 0.7);
  const double variety = random.OneOf({0.0, 0.0, 0.01, 0.05, 0.2});
  const double tasks = random.OneOf({0.0, 0.02, 0.1});
  const double looks_up = random.OneOf({0.0, 0.0, 0.0, 0.0, 0.05, 0.3});
  double time = site.Moment();
  for (size_t i = 0; i < count; ++i) {
    if (random.Chance(looks_up)) time = site.LookUp(time, route.from);
    const bool has_task = random.Chance(tasks);
    time = site.Connect(
        time, route,
        {site.Around(talk.sent, variety),
         site.Around(talk.received, variety) + (has_task ? random.LogUniform(100, 3e5) : 0),
         talk.turns, site.Around(talk.seconds, 0.3)});
    if (has_task)
      site.Connect(time + 0.1, route,
                   {talk.sent + random.LogUniform(100, 1e5), talk.received, talk.turns});
    time += period * (1 + jitter * random.Uniform(-1, 1));
  }
}

void BeaconDead(Site& site, const Route& route, double period, size_t count) {
  Random& random = site.random;
  const Answer answer = random.Chance(0.6) ? Answer::kSilence : Answer::kReset;
  const double tries = random.OneOf({1, 2, 3, 3});
  const double jitter = random.OneOf({0.003, 0.03, 0.3});
  // A SYN that is sent again after 5 s starts a flow of its own.
  const size_t late_tries = answer == Answer::kSilence ? random.Below(4) : 0;
  double time = site.Moment();
  for (size_t i = 0; i < count; i += 1 + late_tries) {
    site.Knock(time, route, answer, tries);
    for (size_t late = 0; late < late_tries; ++late) site.Knock(time += 7 << late, route, answer);
    time += site.Around(period, jitter);
  }
}

void TunnelInPings(Site& site, const Address& host) {
  Random& random = site.random;
  site.BeginAttack("tunnel", "ICMP");
  const double rate = random.LogUniform(1, 100);
  const double packets = random.LogUniform(400, 5e4);
  const double size = random.LogUniform(70, 1100);
  const double reply_size = std::min(
      1400.0, size * (random.Chance(0.5) ? random.Uniform(1.2, 6) : random.Uniform(0.1, 0.8)));
  site.Send(site.Moment(), site.LanOrWan(host, 0.2, kIcmp, 8),
            {packets, size, packets * random.Uniform(0.6, 2), reply_size, packets / rate});
}

void TunnelInDns(Site& site, const Address& host) {
  Random& random = site.random;
  site.BeginAttack("tunnel", "DNS");
  Route route = site.LanOrWan(host, 0.2, kUdp, 53);
  if (host != site.resolver() && random.Chance(0.5)) route.to = site.resolver();
  // A poll is short. A query with data fills much of a name's 253 bytes.
  const double poll = random.Uniform(45, 110);
  const double full = random.Uniform(110, 290);
  const double uploading = random.Chance(0.3) ? 1 : random.Uniform(poll > 80 ? 0 : 0.2, 0.9);
  const double downloading = random.Uniform(0, 1);
  const double answer = random.LogUniform(60, 1100);
  const double answered = random.OneOf({1.0, 1.0, 1.0, 0.9, 0.5, 0.0});
  const double gap = 1 / random.LogUniform(0.2, 500);
  double time = site.Moment();
  if (random.Chance(0.45)) {  // All from one port.
    const double queries = std::max(600 / gap / 10, random.LogUniform(300, 1e5));
    const double size = std::lerp(poll, full, uploading);
    site.Send(time, route,
              {queries, size, queries * answered, size + 16 + downloading * answer, queries * gap});
    return;
  }
  const double run = random.LogUniform(1, 100);
  bool uploads = true;
  for (size_t i = site.Count(80, 3000); i > 0; --i) {
    if (random.Chance(1 / run)) uploads = random.Chance(uploading);
    const double size = site.Around(uploads ? full : poll, 0.03);
    site.Send(time, route,
              {1, size, random.Chance(answered) ? 1.0 : 0.0,
               size + 16 + (random.Chance(downloading) ? answer : 0)});
    time += random.Exponential(gap);
  }
}

// Returns whether the flows alone give it away: it calls often, and not as HTTPS.
bool AddAnyBeacon(Site& site) {
  constexpr double kLongestPeriod = 70;
  constexpr double kLongestWebPeriod = 15;
  Random& random = site.random;
  const bool is_dead = random.Chance(0.3);
  const uint16_t port = random.Chance(is_dead ? 0.95 : 0.25)
                            ? site.HighPort()
                            : random.OneOf({80, 80, 80, 443, 443, 443, 8080, 8443});
  const Route route = site.Wan(site.Insider(), site.Outsider(), kTcp, port);
  site.BeginAttack("c2", is_dead ? "calls to a dead server" : "beacon");
  const double period = random.LogUniform(1, 400);
  (is_dead ? BeaconDead : BeaconAlive)(site, route, period, site.Count(50, 900));
  site.EndAttack();
  if (port == 443 || port == 8443) return false;
  return port == 80 ? !is_dead && period <= kLongestWebPeriod : period <= kLongestPeriod;
}

}  // namespace

void AnyBeacon(Site& site) { AddAnyBeacon(site); }

void Beacon(Site& site) {
  const Site::Mark mark = site.mark();
  while (!AddAnyBeacon(site)) site.Undo(mark);
}

void Tunnel(Site& site) {
  const Address host = site.random.Chance(0.7) ? site.Insider() : site.QuietInsider();
  (site.random.Chance(0.8) ? TunnelInDns : TunnelInPings)(site, host);
  site.EndAttack();
}

// A session of a minute or less, or a VPN that only borrows the port, whose replies repeat no
// question.
void TunnelFromOnePort(Site& site) {
  Random& random = site.random;
  const Address host = random.Chance(0.7) ? site.Insider() : site.QuietInsider();
  const bool is_dns = random.Chance(0.6);
  site.BeginAttack("tunnel", is_dns ? "DNS" : "raw, on the port of DNS");
  const double queries = random.LogUniform(130, is_dns ? 3000 : 50'000);
  const double size = is_dns ? random.LogUniform(68, 260) : random.LogUniform(85, 1300);
  const double reply_size =
      is_dns ? size + random.LogUniform(16, 1100) : random.LogUniform(40, 1300);
  const double replies = queries * (is_dns ? random.Uniform(0.9, 1) : random.LogUniform(0.5, 2));
  site.Send(site.Moment(), site.LanOrWan(host, 0.4, kUdp, 53),
            {queries, size, replies, reply_size, queries / random.LogUniform(1, 5000)});
  site.EndAttack();
}

}  // namespace neuropulse::sim
