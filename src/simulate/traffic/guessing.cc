// Password guessing.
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
  uint8_t protocol = kTcp;
};

Login DrawCommonLogin(Site& site) {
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

Login DrawDatabaseLogin(Random& random) {
  const bool is_wordy = random.Chance(0.3);  // It agrees on much before it asks for a password.
  return {"database",
          random.OneOf<uint16_t>({3306, 3306, 1433, 1521, 1521, 5432, 6379, 27017}),
          {is_wordy ? random.Uniform(200, 1800) : random.Uniform(0, 80),
           is_wordy ? random.Uniform(200, 1200) : random.Uniform(0, 100),
           is_wordy ? random.Uniform(2, 8) : 0},
          {random.LogUniform(25, is_wordy ? 900 : 300), random.LogUniform(30, 220),
           random.OneOf({1.0, 1.0, 2.0}),
           random.Chance(0.25) ? random.Uniform(0.5, 3) : random.LogUniform(0.0002, 0.02)}};
}

// A failure gets a short error, where a success would get a ticket or a session.
Login DrawDatagramLogin(Random& random) {
  if (random.Chance(0.75)) {
    return {"Kerberos",
            88,
            {.turns = 0},
            {random.Uniform(130, 340), random.Uniform(85, 220), 1, 0.0005},
            random.Chance(0.6) ? kUdp : kTcp};
  }
  return {"SIP",
          5060,
          {.turns = 0},
          {random.Uniform(400, 750), random.Uniform(350, 600), 2, 0.002},
          kUdp};
}

Login DrawAnyLogin(Site& site) {
  Random& random = site.random;
  const double kind = random.Uniform();
  if (kind < 0.2) return DrawDatabaseLogin(random);
  if (kind < 0.32) return DrawDatagramLogin(random);
  if (kind < 0.44) {
    return {"mail in TLS",
            random.OneOf<uint16_t>({25, 465, 587, 587, 993, 995}),
            {random.Uniform(350, 1000), random.Uniform(1800, 6500), random.Uniform(3, 7)},
            {random.Uniform(70, 220), random.Uniform(80, 200), 2, random.Uniform(1.5, 8)}};
  }
  if (kind < 0.54) {
    return {"remote desktop",
            random.Chance(0.75) ? uint16_t{3389} : site.HighPort(),
            {random.Uniform(300, 900), random.Uniform(850, 2000), 3},
            {random.Uniform(400, 1400), random.Uniform(250, 600), 2, random.LogUniform(0.05, 4)}};
  }
  if (kind < 0.6) {
    return {
        "directory",
        random.OneOf<uint16_t>({389, 445, 139, 5985}),
        {random.Uniform(0, 400), random.Uniform(0, 400)},
        {random.LogUniform(50, 800), random.LogUniform(25, 450), 2, random.LogUniform(0.001, 0.3)}};
  }
  Login login = DrawCommonLogin(site);
  // On another port, only a long handshake or a server's delay tells a login from a poll.
  if ((login.opening.turns > 3 || login.guess.seconds > 1) && random.Chance(0.35))
    login.port = random.Chance(0.85) ? site.HighPort() : 1 + random.Below(1023);
  return login;
}

// How a tool goes about it.
struct Manner {
  double guesses;  // In one connection.
  double refused;  // The share of connections that the server drops at once.
  double lingering;
  double unsteadiness;
};

Manner DrawManner(Random& random) {
  return {.guesses = random.OneOf({1.0, 1.0, 1.0, 2.0, 3.0, 3.0, 5.0, 6.0}),
          .refused = random.OneOf({0.0, 0.0, 0.0, 0.05, 0.3}),
          .lingering = random.Chance(0.3) ? random.LogUniform(0.5, 15) : 0.05,
          .unsteadiness = random.LogUniform(0.05, 0.8)};
}

// A tool that makes one guess in a connection and leaves at once, as most do against a service
// that answers without delay.
Manner DrawBriskManner(Random& random, const Login& login) {
  Manner manner = DrawManner(random);
  if (login.port == 88 || random.Chance(0.7)) manner.guesses = 1;
  if (login.guess.seconds < 0.1) manner.lingering = random.LogUniform(0.0001, 0.05);
  return manner;
}

// One connection. Returns the time of its end.
double TryLogin(Site& site, double time, const Route& route, const Login& login,
                const Manner& manner) {
  Random& random = site.random;
  const double tried =
      random.Chance(0.85) ? manner.guesses : std::floor(random.Uniform(0, manner.guesses + 1));
  const Talk talk{
      login.opening.sent + tried * site.Around(login.guess.sent, 0.05),
      login.opening.received + tried * login.guess.received,
      login.opening.turns + tried * login.guess.turns,
      tried * site.Around(login.guess.seconds, 0.15) + random.Exponential(manner.lingering)};
  if (route.protocol == kUdp) {
    // The error for an unknown account is shorter than that for a wrong password.
    const double packets = std::max(1.0, talk.turns);
    return site.Send(
        time, route,
        {packets, site.Around(login.guess.sent, 0.03), packets,
         login.guess.received * (random.Chance(0.7) ? 1 : random.Uniform(0.5, 1.6)), talk.seconds});
  }
  return random.Chance(manner.refused)
             ? site.Connect(time, route, {random.Uniform(0, 30), random.Uniform(0, 45)})
             : site.Connect(time, route, talk);
}

struct Pace {
  size_t workers;
  double pause;  // Between a worker's connections.
  size_t connections;
};

void Hammer(Site& site, double start, const Route& route, const Login& login, const Manner& manner,
            const Pace& pace) {
  for (size_t worker = 0; worker < pace.workers; ++worker) {
    double time = start + site.random.Exponential(0.05);
    for (size_t i = std::max<size_t>(2, pace.connections / pace.workers); i > 0; --i) {
      time = TryLogin(site, time, route, login, manner);
      time += site.Around(pace.pause, manner.unsteadiness);
    }
  }
}

// Where the server delays its answer, a guess stands out at any pace.
Pace DrawPace(Site& site, const Login& login) {
  Random& random = site.random;
  const bool is_slow = login.guess.seconds > 1 && random.Chance(0.4);
  return {is_slow || random.Chance(0.5) ? 1 : site.Count(2, 32),
          is_slow ? random.LogUniform(3, 1500)
                  : random.LogUniform(0.0005, login.guess.seconds > 0.1 ? 5 : 0.5),
          site.Count(10, is_slow ? 200 : 1200)};
}

Route DrawGuessRoute(Site& site, const Login& login, bool is_inside) {
  return is_inside ? site.LanOrWan(site.Insider(), 0.7, login.protocol, login.port)
                   : site.Wan(site.Outsider(), site.Insider(), login.protocol, login.port);
}

void AtOneServer(Site& site) {
  const Login login = DrawAnyLogin(site);
  const Route route = DrawGuessRoute(site, login, site.random.Chance(0.65));
  const Manner manner = DrawBriskManner(site.random, login);
  const Pace pace = DrawPace(site, login);
  site.BeginAttack("bruteforce", login.name);
  Hammer(site, site.Moment(), route, login, manner, pace);
  site.EndAttack();
}

// SMB and LDAP let a client try again and again on one connection.
void InFewConnections(Site& site) {
  Random& random = site.random;
  const bool is_smb = random.Chance(0.8);
  const Route route = site.LanOrWan(random.Chance(0.6) ? site.Insider() : site.QuietInsider(), 0.85,
                                    kTcp, is_smb ? random.OneOf({445, 445, 445, 139}) : 389);
  // Of one turn. The client's proof is longer than the server's refusal.
  const double sent = is_smb ? random.Uniform(190, 420) : random.Uniform(45, 110);
  const double received = is_smb ? sent * random.Uniform(0.35, 0.85) : random.Uniform(14, 40);
  const double gap = route.rtt + random.LogUniform(0.0001, 0.5);
  const double turns = random.LogUniform(150, 5000);
  const double start = site.Moment();
  const double idle = random.Chance(0.5) ? 0 : random.LogUniform(1, 120);
  // A tool may first see whether the port is open.
  if (random.Chance(0.4)) site.Connect(start, route, {});
  site.BeginAttack("bruteforce", is_smb ? "SMB, in few connections" : "LDAP, in few connections");
  for (size_t i = site.Count(1, 8); i > 0; --i) {
    const double own = site.Around(turns, 0.5);
    site.Connect(start + random.Exponential(0.5), route,
                 {own * sent, own * received, own, own * (gap - route.rtt) + idle});
    // Each reply acknowledges its request.
    const double acknowledging = random.Uniform(0, 0.4);
    site.Repack(own * (1 + acknowledging * random.Uniform()),
                own * (1 + acknowledging * random.Uniform()));
  }
  site.EndAttack();
}

// Some addresses of a range, in order.
std::vector<Route> DrawServers(Site& site, const Route& first, size_t count) {
  std::vector<Route> servers;
  const size_t stride = site.Count(1, 12);
  for (Route route = first; servers.size() < count;) {
    route.to = Site::Along(route.to, 1 + site.random.Below(stride));
    if (route.to != route.from) servers.push_back(route);
  }
  return servers;
}

// One password at each server, and the next after a wait that avoids a lockout.
void SprayOver(Site& site, double time, const std::vector<Route>& servers, const Login& login) {
  Random& random = site.random;
  const Manner manner = DrawBriskManner(random, login);
  const double gap = random.LogUniform(0.0005, 20);
  const double wait = random.LogUniform(5, 3600);
  site.BeginAttack("bruteforce", std::string(login.name) + ", sprayed");
  for (size_t round = site.Count(1, 6); round > 0; --round, time += wait) {
    for (const Route& server : servers)
      TryLogin(site, time += site.Around(gap, manner.unsteadiness), server, login, manner);
  }
  site.EndAttack();
}

// One guess at a service without a long handshake is too like a monitor's check.
Login DrawTellingLogin(Site& site) {
  while (true) {
    const Login login = DrawAnyLogin(site);
    if (login.opening.sent + login.guess.sent > 600 || login.guess.seconds > 1) return login;
  }
}

void OverManyServers(Site& site) {
  const Login login = DrawTellingLogin(site);
  const Route first = DrawGuessRoute(site, login, site.random.Chance(0.6));
  const std::vector<Route> servers = DrawServers(site, first, site.Count(8, 250));
  SprayOver(site, site.Moment(), servers, login);
}

void FromManySources(Site& site) {
  Random& random = site.random;
  Login login = DrawTellingLogin(site);
  while (login.guess.seconds < 1) login = DrawTellingLogin(site);
  const Manner manner = DrawBriskManner(random, login);
  const Address server = site.Insider();
  std::vector<Route> bots(site.Count(20, 1000));
  for (Route& bot : bots) bot = site.Wan(site.Outsider(), server, login.protocol, login.port);
  const double gap = random.LogUniform(0.3, 90);
  const double start = site.Moment();
  double time = start;
  site.BeginAttack("bruteforce", std::string(login.name) + ", from many sources");
  for (size_t i = site.Count(150, 1500); i > 0; --i)
    TryLogin(site, time += random.Exponential(gap), random.OneOf(bots), login, manner);
  site.EndAttack();
  if (random.Chance(0.5)) Visit(site, bots[0], start, time - start, 0, /*most=*/300);
}

void AfterASweep(Site& site) {
  Random& random = site.random;
  const Login login = DrawAnyLogin(site);
  const Route first = DrawGuessRoute(site, login, random.Chance(0.7));
  std::vector<Route> servers = DrawServers(site, first, site.Count(60, 1000));
  double time = SweepOver(site, servers, site.Moment()) + random.LogUniform(0.1, 900);
  random.Shuffle(servers);
  if (login.guess.seconds > 1 && random.Chance(0.4)) {
    servers.resize(site.Count(10, 50));
    return SprayOver(site, time, servers, login);
  }
  servers.resize(site.Count(1, 5));
  const Manner manner = DrawBriskManner(random, login);
  const Pace pace = DrawPace(site, login);
  site.BeginAttack("bruteforce", std::string(login.name) + ", after a sweep");
  for (const Route& server : servers)
    Hammer(site, time += random.Exponential(20), server, login, manner, pace);
  site.EndAttack();
}

}  // namespace

void GuessPasswords(Site& site) {
  Random& random = site.random;
  const Login login = DrawCommonLogin(site);
  const bool is_inside = random.Chance(0.5);
  const Route route = DrawGuessRoute(site, login, is_inside);
  site.BeginAttack("bruteforce", login.name);
  const size_t workers = random.Chance(0.5) ? 1 : site.Count(2, 32);
  const bool is_slow =
      workers == 1 && (login.port == 22 || login.port == 3389) && random.Chance(0.5);
  const double pause = is_slow ? random.LogUniform(3, 200) : random.LogUniform(0.001, 5);
  const Manner manner = DrawManner(random);
  const double start = site.Moment();
  Hammer(site, start, route, login, manner, {workers, pause, site.Count(9, 600)});
  site.EndAttack();
  if (!is_inside && random.Chance(0.3))
    DrawStrayProbesAt(site, route.to, std::max(0.0, start - random.LogUniform(10, 3000)));
}

void GuessInOtherWays(Site& site) {
  site.random.OneOf({AtOneServer, AtOneServer, AtOneServer, AtOneServer, AtOneServer, AtOneServer,
                     InFewConnections, InFewConnections, InFewConnections, OverManyServers,
                     OverManyServers, FromManySources, AfterASweep})(site);
}

}  // namespace neuropulse::sim
