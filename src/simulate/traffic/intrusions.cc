// Password guessing, command and control, and tunnels.
#include <algorithm>
#include <cmath>

#include "simulate/traffic/actors.h"

namespace neuropulse::sim {
namespace {

// What a connection costs before the first guess, and what each guess adds.
struct Login {
  const char* name;
  uint16_t port;
  Talk opening;
  Talk guess;
};

Login DrawLogin(Site& site) {
  Random& random = site.random;
  const double delay = random.Chance(0.75) ? random.Uniform(1, 4) : random.LogUniform(0.005, 1);
  const double kind = random.Uniform();
  if (kind < 0.45) {
    const uint16_t port = random.Chance(0.9) ? 22 : 2222;
    return {"SSH",
            port,
            {random.Uniform(500, 2600), random.Uniform(1100, 3000), random.Uniform(5, 9)},
            {random.Uniform(60, 300), random.Uniform(50, 100), 1, delay}};
  }
  if (kind < 0.62)
    return {"FTP",
            21,
            {random.Uniform(0, 15), random.LogUniform(20, 350)},
            {random.Uniform(20, 45), random.Uniform(50, 110), 2, delay}};
  if (kind < 0.72)
    return {"Telnet",
            23,
            {random.Uniform(10, 90), random.LogUniform(40, 400), 4},
            {random.Uniform(12, 30), random.Uniform(40, 90), random.Uniform(2, 12), delay}};
  if (kind < 0.81)
    return {"remote desktop",
            random.OneOf<uint16_t>({3389, 3389, 5900}),
            {random.LogUniform(30, 900), random.LogUniform(30, 1500), 3},
            {random.LogUniform(16, 1200), random.LogUniform(30, 500), 2, delay / 4}};
  if (kind < 0.88)
    return {"SMB",
            445,
            {random.Uniform(70, 300), random.Uniform(130, 300)},
            {random.Uniform(250, 800), random.Uniform(250, 500), 2, 0.002}};
  if (kind < 0.94)
    return {"database",
            random.OneOf<uint16_t>({3306, 1433, 5432}),
            {random.Uniform(0, 60), random.Uniform(10, 100)},
            {random.Uniform(50, 220), random.Uniform(70, 160), 1, 0.002}};
  return {"mail",
          random.OneOf<uint16_t>({25, 110, 143, 587}),
          {random.Uniform(0, 30), random.Uniform(20, 250)},
          {random.Uniform(30, 80), random.Uniform(40, 120), 2, delay}};
}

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

}  // namespace

void GuessPasswords(Site& site) {
  Random& random = site.random;
  const Login login = DrawLogin(site);
  const bool is_inside = random.Chance(0.5);
  Route route = is_inside ? site.LanOrWan(site.Insider(), 0.7, kTcp, login.port)
                          : site.Wan(site.Outsider(), site.Insider(), kTcp, login.port);
  site.BeginAttack("bruteforce", login.name);
  const size_t workers = random.Chance(0.5) ? 1 : site.Count(2, 32);
  const bool is_slow =
      workers == 1 && (login.port == 22 || login.port == 3389) && random.Chance(0.5);
  const double pause = is_slow ? random.LogUniform(3, 200) : random.LogUniform(0.001, 5);
  const double guesses = random.OneOf({1, 1, 1, 2, 3, 3, 5, 6});
  const double refused = random.OneOf({0.0, 0.0, 0.0, 0.05, 0.3});
  const double lingering = random.Chance(0.3) ? random.LogUniform(0.5, 15) : 0.05;
  const double unsteadiness = random.LogUniform(0.05, 0.8);
  const double start = site.Moment();
  const size_t each = std::max<size_t>(2, site.Count(9, 600) / workers);
  for (size_t worker = 0; worker < workers; ++worker) {
    double time = start + random.Exponential(0.05);
    for (size_t i = 0; i < each; ++i) {
      const double tried =
          random.Chance(0.85) ? guesses : std::floor(random.Uniform(0, guesses + 1));
      const Talk talk{
          login.opening.sent + tried * site.Around(login.guess.sent, 0.05),
          login.opening.received + tried * login.guess.received,
          login.opening.turns + tried * login.guess.turns,
          tried * site.Around(login.guess.seconds, 0.15) + random.Exponential(lingering)};
      time = random.Chance(refused)
                 ? site.Connect(time, route, {random.Uniform(0, 30), random.Uniform(0, 45)})
                 : site.Connect(time, route, talk);
      time += site.Around(pause, unsteadiness);
    }
  }
  site.EndAttack();
  if (!is_inside && random.Chance(0.3))
    DrawStrayProbesAt(site, route.to, std::max(0.0, start - random.LogUniform(10, 3000)));
}

void Beacon(Site& site) {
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
}

void Tunnel(Site& site) {
  const Address host = site.random.Chance(0.7) ? site.Insider() : site.QuietInsider();
  (site.random.Chance(0.8) ? TunnelInDns : TunnelInPings)(site, host);
  site.EndAttack();
}

}  // namespace neuropulse::sim
