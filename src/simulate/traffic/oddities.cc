// Harmless traffic that imitates no program. A network that has seen only familiar programs and
// attacks would take anything else for an attack.
#include <algorithm>
#include <cmath>

#include "simulate/traffic/actors.h"

namespace neuropulse::sim {
namespace {

// Each of its properties is drawn without regard to the others.
struct Habit {
  Talk talk;
  double variety;
  double failing;
  Answer failure;
  double tries;
  bool shakes_hands;
};

Habit DrawHabit(Site& site, const Route& route) {
  Random& random = site.random;
  Habit habit{
      .talk = {random.LogUniform(4, 1e5), random.Chance(0.15) ? 0 : random.LogUniform(4, 1e6),
               std::floor(random.LogUniform(1, 300)), random.LogUniform(0.0005, 300)},
      .variety = random.OneOf({0.0, 0.02, 0.3, 1.0}),
      .failing = random.OneOf({0.0, 0.0, 0.0, 0.1, 0.5, 1.0}),
      .failure = random.OneOf({Answer::kSilence, Answer::kSilence, Answer::kReset,
                               Answer::kHalfOpen, Answer::kOpenThenReset}),
      .tries = random.OneOf({1.0, 1.0, 2.0, 3.0}),
      .shakes_hands = route.protocol == kTcp && random.Chance(0.85)};
  Talk& talk = habit.talk;
  if (random.Chance(0.5)) talk.turns = random.OneOf({1, 1, 2, 3});
  if (habit.shakes_hands) return habit;
  // From here on the sizes are of one packet. Long DNS queries and pings are what makes a tunnel.
  const bool is_dns = route.port == 53;
  talk.sent = is_dns ? random.Uniform(20, 70) : random.LogUniform(1, 1400);
  talk.received =
      route.protocol == kIcmp ? talk.sent : random.LogUniform(is_dns ? talk.sent : 1, 1400);
  return habit;
}

void Act(Site& site, double time, const Route& route, const Habit& habit) {
  const Talk& talk = habit.talk;
  const bool fails = site.random.Chance(habit.failing);
  const double seconds = site.Around(talk.seconds, habit.variety);
  if (!habit.shakes_hands) {
    const double packets = std::max(1.0, site.Around(talk.turns, habit.variety));
    const double factor = site.Around(1, habit.variety / 5);
    site.Send(time, route,
              {packets, factor * talk.sent, fails ? 0 : packets, factor * talk.received,
               std::max(seconds, packets / 1000)},
              'D');
  } else if (fails) {
    site.Knock(time, route, habit.failure, habit.tries);
  } else {
    site.Connect(time, route,
                 {site.Around(talk.sent, habit.variety), site.Around(talk.received, habit.variety),
                  talk.turns, seconds});
  }
}

struct Start {
  void (*attack)(Site&);
  double most_flows;
};

void BreakOff(Site& site, const Start& start) {
  const Site::Mark mark = site.mark();
  start.attack(site);
  std::vector<LabelledFlow> own(site.flows.begin() + static_cast<ptrdiff_t>(mark.flows),
                                site.flows.end());
  site.Undo(mark);
  std::erase_if(own, [](const LabelledFlow& one) {
    return one.label == Site::kHarmless || one.flow.originator.packets > 50;
  });
  std::ranges::stable_sort(own, {}, [](const LabelledFlow& one) { return one.flow.start; });
  own.resize(std::min(own.size(), site.Count(start.most_flows / 3, start.most_flows)));
  for (LabelledFlow& one : own) site.flows.push_back({std::move(one.flow), Site::kHarmless});
}

}  // namespace

void Improvise(Site& site) {
  constexpr double kMostOpen = 40;
  Random& random = site.random;
  const uint8_t protocol =
      random.OneOf({kTcp, kTcp, kTcp, kTcp, kTcp, kTcp, kUdp, kUdp, kUdp, kIcmp});
  const auto low_port = static_cast<uint16_t>(1 + random.Below(1023));
  const auto port = random.OneOf<uint16_t>({53,
                                            53,
                                            80,
                                            80,
                                            443,
                                            22,
                                            21,
                                            25,
                                            123,
                                            445,
                                            502,
                                            3306,
                                            3389,
                                            5353,
                                            8080,
                                            low_port,
                                            low_port,
                                            site.HighPort(),
                                            site.HighPort(),
                                            site.HighPort()});
  Route route = site.LanOrWan(site.Insider(), 0.6, protocol, protocol == kIcmp ? 8 : port);
  if (protocol == kUdp && port != 53 && random.Chance(0.15))
    route.to = Site::Named("255.255.255.255");
  if (random.Chance(0.15) && !IsGroupAddress(route.to)) std::swap(route.from, route.to);
  Habit habit = DrawHabit(site, route);
  if (IsGroupAddress(route.to)) habit.failing = 1;
  const double gap = random.LogUniform(0.025, 300);
  habit.talk.seconds = std::min(habit.talk.seconds, kMostOpen * gap);
  // A steady rhythm to a far server is what makes a beacon.
  const bool is_steady = (route.rtt < 0.006 || protocol != kTcp) && random.Chance(0.6);
  const double burst = random.OneOf({1.0, 1.0, random.LogUniform(2, 60)});
  double time = site.Moment();
  for (size_t i = site.Count(10, 1500); i > 0; --i) {
    Act(site, time, route, habit);
    if (!random.Chance(1 / burst)) {
      time += random.Exponential(0.005);
    } else {
      time += is_steady ? site.Around(burst * gap, 0.02) : site.Around(burst * gap, 1.5);
    }
  }
}

void Hiccup(Site& site) {
  BreakOff(site, site.random.OneOf<Start>({{Flood, 100},
                                           {Flood, 100},
                                           {Scan, 9},
                                           {GuessPasswords, 4},
                                           {AnyBeacon, 20},
                                           {Tunnel, 25}}));
}

void CallBriefly(Site& site) { BreakOff(site, {Beacon, 32}); }

}  // namespace neuropulse::sim
