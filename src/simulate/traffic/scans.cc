#include <algorithm>
#include <cmath>

#include "simulate/traffic/actors.h"

namespace neuropulse::sim {
namespace {

// How a scanner probes, and how its targets react.
struct Technique {
  uint8_t protocol = kTcp;
  char flag = 'S';
  bool keeps_port = false;  // For a retry, which is then part of the same flow.
  bool connects = false;    // Through the operating system.
  double open = 0;          // The share of probes that find a service.
  double refusing = 0;      // The share of the others that get a reset.
  size_t rounds = 1;        // For a probe that gets no answer.
  bool greets = false;      // It asks what each open service is.
  double size = 0;
  uint16_t from_port = 0;
};

Technique Draw(Site& site, uint8_t protocol, double most_open) {
  Random& random = site.random;
  Technique technique{
      .protocol = protocol,
      .flag = random.Chance(0.75) ? 'S' : random.OneOf({'F', 'F', 'A', '\0'}),
      .open = random.Chance(0.3) ? 0 : random.LogUniform(0.002, most_open),
      .refusing = random.OneOf({0.0, 0.0, 0.1, 0.6, 1.0, 1.0}),
      .rounds = random.OneOf<size_t>({1, 1, 2, 2, 3}),
      .greets = random.Chance(0.3),
      .size = random.Chance(0.5) ? 0 : random.LogUniform(1, protocol == kIcmp ? 64 : 300)};
  technique.connects = technique.flag == 'S' && random.Chance(0.3);
  technique.keeps_port = technique.connects || random.Chance(0.25);
  if (!technique.connects && random.Chance(0.5))
    technique.from_port = random.Chance(0.1) ? random.OneOf({53, 20, 80}) : site.HighPort();
  return technique;
}

// Returns whether there was an answer.
bool Probe(Site& site, double time, const Route& route, const Technique& technique, bool is_open) {
  Random& random = site.random;
  if (route.protocol != kTcp) {
    const double packets =
        route.protocol == kIcmp ? static_cast<double>(is_open ? 1 : technique.rounds) : 1;
    site.Send(time, route,
              {packets, technique.size, is_open ? 1.0 : 0.0,
               route.protocol == kIcmp ? technique.size : random.LogUniform(20, 500), 1});
    return is_open || route.protocol == kIcmp;
  }
  if (is_open && technique.flag == 'S') {
    site.Knock(time, route, technique.connects ? Answer::kOpenThenReset : Answer::kHalfOpen);
    if (technique.greets) {
      site.Connect(
          time + random.Uniform(1, 10), route.To(kTcp, route.port),
          {random.LogUniform(1, 500), random.LogUniform(10, 3000), 1, random.LogUniform(0.01, 6)});
    }
    return true;
  }
  const bool is_refused = !is_open && random.Chance(technique.refusing);
  site.Knock(time, route, is_refused ? Answer::kReset : Answer::kSilence,
             technique.keeps_port && !is_refused ? static_cast<double>(technique.rounds) : 1,
             technique.flag);
  return is_refused || technique.keeps_port;
}

// Returns the time of the last probe.
double Run(Site& site, const std::vector<Route>& routes, const Technique& technique, double time,
           double gap) {
  Random& random = site.random;
  const double batch = random.OneOf({1.0, 1.0, 10.0, 100.0});
  const bool is_even = random.Chance(0.5);
  const double retry = random.LogUniform(0.1, 3) + gap;
  for (Route route : routes) {
    time += batch > 1 && gap < 1 ? (random.Chance(1 / batch) ? batch * gap : gap / 100)
            : is_even            ? site.Around(gap, 0.05)
                                 : random.Exponential(gap);
    const bool is_open = random.Chance(technique.open);
    for (size_t round = 0; round < technique.rounds; ++round) {
      route.from_port = technique.from_port == 0 ? 0 : technique.from_port + round;
      if (Probe(site, time + retry * static_cast<double>(round), route, technique, is_open)) break;
    }
  }
  return time;
}

std::vector<uint16_t> Ports(Site& site, size_t count) {
  std::vector<uint16_t> ports = {21,   22,   23,   25,   53,   80,   110,  111,  123,
                                 135,  137,  139,  143,  161,  389,  443,  445,  500,
                                 502,  993,  995,  1433, 1723, 1900, 3128, 3306, 3389,
                                 5060, 5432, 5900, 6379, 8000, 8080, 8443, 9100};
  site.random.Shuffle(ports);
  const bool in_order = count > ports.size() && site.random.Chance(0.3);
  const double low = site.random.Uniform(0, 0.6);
  ports.resize(in_order ? 0 : std::min(count, ports.size()));
  for (uint16_t next = 1; ports.size() < count; ++next)
    ports.push_back(in_order || site.random.Chance(low) ? next : site.HighPort());
  if (!in_order) site.random.Shuffle(ports);
  return ports;
}

Route Origin(Site& site) {
  Random& random = site.random;
  const Address scanner = random.Chance(0.55) ? site.Insider() : site.Outsider();
  Route route = site.LanOrWan(scanner, 0.5, kTcp, 0);
  const Address busy = site.Insider();
  if (busy != scanner && random.Chance(0.4)) route.to = busy;
  return route;
}

double Gap(Random& random) {
  return random.Chance(0.75) ? 1 / random.LogUniform(1, 30'000) : random.LogUniform(1, 300);
}

void RunPorts(Site& site, const Route& origin, const Technique& technique, double time, double gap,
              size_t ports) {
  std::vector<Route> routes;
  for (const uint16_t port : Ports(site, ports))
    routes.push_back(origin.To(technique.protocol, port));
  site.BeginAttack("scan",
                   technique.protocol == kTcp ? "TCP ports of one host" : "UDP ports of one host");
  Run(site, routes, technique, time, gap);
  site.EndAttack();
}

void RunHosts(Site& site, const Route& origin, double gap) {
  Random& random = site.random;
  const uint8_t protocol = random.OneOf({kTcp, kTcp, kTcp, kTcp, kUdp, kIcmp});
  Technique technique = Draw(site, protocol, protocol == kIcmp ? 0.5 : 0.25);
  technique.refusing *= random.Uniform(0, 0.8);
  std::vector<uint16_t> ports = Ports(site, random.Chance(0.7) ? 1 : site.Count(2, 30));
  if (random.Chance(0.15)) ports[0] = site.HighPort();
  if (protocol == kUdp && ports.size() == 1 && random.Chance(0.7))
    ports[0] = random.OneOf({53, 123, 137, 161, 1900, 5060, 11211});
  if (protocol == kIcmp) ports = {random.OneOf<uint16_t>({8, 8, 8, 8, 13})};
  const size_t hosts = std::max<size_t>(10, site.Count(40, gap > 1 ? 500 : 8000) / ports.size());
  const bool port_by_port = random.Chance(0.5);
  std::vector<Route> routes;
  for (size_t i = 0; i < hosts * ports.size(); ++i) {
    routes.push_back(origin.To(protocol, ports[port_by_port ? i / hosts : i % ports.size()]));
    routes.back().to = Site::Along(origin.to, 1 + (port_by_port ? i % hosts : i / ports.size()));
  }
  std::erase_if(routes, [](const Route& route) { return route.from == route.to; });
  site.BeginAttack("scan", protocol == kIcmp  ? "ping sweep"
                           : protocol == kTcp ? "TCP sweep of hosts"
                                              : "UDP sweep of hosts");
  Run(site, routes, technique, site.Moment(), gap);
  site.EndAttack();
}

}  // namespace

void ScanPortsOf(Site& site, const Address& target, double time, double gap, size_t ports) {
  const Route origin = site.Wan(site.Outsider(), target, kTcp, 0);
  RunPorts(site, origin, Draw(site, kTcp, 0.05), time, gap, ports);
}

double SweepOver(Site& site, const std::vector<Route>& routes, double time) {
  const Technique technique = Draw(site, routes[0].protocol, 0.25);
  site.BeginAttack("scan",
                   technique.protocol == kTcp ? "TCP sweep of hosts" : "UDP sweep of hosts");
  time = Run(site, routes, technique, time, 1 / site.random.LogUniform(1, 5000));
  site.EndAttack();
  return time;
}

void Scan(Site& site) {
  Random& random = site.random;
  const Route origin = Origin(site);
  const double gap = Gap(random);
  if (random.Chance(0.5)) return RunHosts(site, origin, gap);
  const Technique technique = Draw(site, random.Chance(0.8) ? kTcp : kUdp, 0.1);
  const size_t ports = site.Count(25, gap > 1                              ? 300
                                      : gap < 0.002 && random.Chance(0.15) ? 60'000
                                                                           : 4000);
  const double time = site.Moment();
  RunPorts(site, origin, technique, time, gap, ports);
  if (random.Chance(0.3))
    DrawStrayProbesAt(site, origin.to, std::max(0.0, time - random.LogUniform(10, 3000)));
}

}  // namespace neuropulse::sim
