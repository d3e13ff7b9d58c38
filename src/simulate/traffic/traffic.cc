#include <algorithm>
#include <array>
#include <memory>
#include <span>
#include <utility>

#include "base/fail.h"
#include "simulate/traffic/actors.h"
#include "simulate/traffic/dual_stack.h"
#include "simulate/traffic/naming.h"
#include "simulate/traffic/sensor.h"
#include "simulate/traffic/writers.h"

namespace neuropulse {
namespace sim {
namespace {

using Actor = void (*)(Site&);

constexpr std::array<Actor, 5> kAttackers = {Scan, Flood, GuessPasswords, Beacon, Tunnel};

// With the mean number of episodes at a site.
constexpr std::array<std::pair<Actor, double>, 23> kHarmless = {
    {{Transfer, 1},           {Stream, 1.5},       {SharePeerToPeer, 0.3}, {Administer, 1.5},
     {UseOfficeServers, 0.7}, {TraceRoutes, 0.25}, {LoseTheInternet, 0.3}, {PollTheCloud, 3},
     {PollNeighbours, 1.2},   {KeepTime, 2},       {Monitor, 0.3},         {Chatter, 2},
     {RetryADeadServer, 0.8}, {JoinMidway, 0.6},   {ChooseAServer, 1.2},   {FindNeighbours, 0.3},
     {Improvise, 7},          {Hiccup, 5},         {Serve, 0.4},           {TestLoad, 0.4},
     {ResolveNames, 0.7},     {Crawl, 0.15},       {DrawStrayProbes, 0.25}}};

// Only the sites after the first have these two lists, so the first stays small and plain.
constexpr std::array<std::pair<Actor, double>, 12> kOtherHarmless = {{{CallBriefly, 1.5},
                                                                      {ChooseAServer, 2},
                                                                      {ServeACrowd, 0.15},
                                                                      {ServeAnOffice, 0.3},
                                                                      {ReceiveMail, 0.9},
                                                                      {PunchHoles, 0.2},
                                                                      {AskForReputations, 1.5},
                                                                      {WatchARoute, 0.12},
                                                                      {UseShares, 0.8},
                                                                      {ProbeNeighbours, 0.15},
                                                                      {ManageServers, 0.3},
                                                                      {CallInFromMany, 0.35}}};
constexpr std::array<std::pair<Actor, double>, 4> kOtherAttackers = {
    {{GuessInOtherWays, 2.5}, {FloodWidely, 0.3}, {Beacon, 0.4}, {TunnelFromOnePort, 0.7}}};

// Some actors stretch what is harmless, to teach the flow network. Over an hour, nothing would tell
// these flows of theirs from an implant's.
bool PassesForImplant(Actor actor, const Flow& flow) {
  if (!Site::IsOutsider(flow.responder.address)) return false;
  const uint16_t port = flow.responder.port;
  if (actor == PollTheCloud) return port != 80 && port != 443;
  if (actor == KeepTime) return port == 443 || port == 10001;
  return actor == Improvise || actor == Hiccup || actor == RetryADeadServer;
}

void AddEpisodes(Site& site, std::span<const std::pair<Actor, double>> actors, double liveliness,
                 bool is_plain = false) {
  for (const auto& episodes : actors) {
    const auto first = std::ssize(site.flows);
    for (double left = episodes.second * liveliness; (left -= site.random.Exponential(1)) > 0;)
      episodes.first(site);
    const auto is_left_out = [&](const LabelledFlow& one) {
      return is_plain && PassesForImplant(episodes.first, one.flow);
    };
    site.flows.erase(std::remove_if(site.flows.begin() + first, site.flows.end(), is_left_out),
                     site.flows.end());
  }
}

void AddHarmless(Site& site, double liveliness, bool is_plain = false) {
  for (const Address& host : site.hosts()) {
    if (site.random.Chance(0.35 * liveliness)) Browse(site, host);
  }
  AddEpisodes(site, kHarmless, liveliness, is_plain);
}

Site MakeOffice(Random& random, Microseconds start) {
  constexpr size_t kFewestHosts = 9;
  while (true) {
    Site site(random.Next(), start, 3600);
    if (site.hosts().size() < kFewestHosts) continue;
    AddHarmless(site, 1, /*is_plain=*/true);
    std::erase_if(site.flows, [&](const LabelledFlow& one) { return site.Outlasts(one.flow); });
    return site;
  }
}

void AddWithinTheHour(Site& site, Actor attacker) {
  const Site::Mark mark = site.mark();
  do {
    site.Undo(mark);
    attacker(site);
  } while (std::ranges::any_of(std::span(site.flows).subspan(mark.flows),
                               [&](const LabelledFlow& one) { return site.Outlasts(one.flow); }));
}

// A flow's packets cost nothing in a log, and much in a capture.
void Shorten(Flow& flow) {
  constexpr double kMostPackets = 20'000;
  const double share =
      kMostPackets / static_cast<double>(flow.originator.packets + flow.responder.packets + 1);
  if (share >= 1) return;
  flow.duration = std::chrono::duration_cast<Microseconds>(flow.duration * share);
  for (FlowEnd* end : {&flow.originator, &flow.responder}) {
    for (uint64_t* amount : {&end->packets, &end->ip_bytes, &end->payload_bytes})
      *amount = std::llround(static_cast<double>(*amount) * share);
  }
  std::erase_if(flow.events,
                [&](const Event& event) { return event.time > flow.start + flow.duration; });
  std::erase_if(flow.messages, [&](const ClientMessage& message) {
    return std::chrono::milliseconds(message.milliseconds) > flow.duration;
  });
}

std::unique_ptr<FlowWriter> MakeWriter(TrafficFormat format, OutputFile& file) {
  if (format == TrafficFormat::kCapture) return MakeCaptureWriter(file);
  return format == TrafficFormat::kJson ? MakeJsonWriter(file) : MakeLogWriter(file);
}

class Simulation {
 public:
  Simulation(const TrafficOptions& options, OutputFile& file)
      : options_(options),
        random_(options.seed),
        dressing_(~options.seed),
        writer_(MakeWriter(options.format, file)) {
    if (options.spoofed > 0 && (options.sites > 1 || !options.background.files.empty()))
      Fail("a spoofed flood is simulated at one site, without a background");
    if (options.background.files.empty()) return;
    ReadFlows(options.background, [&](const Flow& flow) { background_.push_back(flow); });
    if (background_.empty()) Fail("{}: the background has no flows", options.background.files[0]);
    std::ranges::stable_sort(background_, {}, &Flow::start);
    start_ = background_.front().start;
  }

  std::vector<SimulatedAttack> Run() {
    if (options_.sites == 1 && background_.empty()) {
      Site office = MakeOffice(random_, start_);
      if (options_.spoofed > 0) {
        Besiege(office);
      } else if (options_.with_attacks) {
        for (const Actor attacker : kAttackers) AddWithinTheHour(office, attacker);
      }
      Write(office, true);
    } else {
      for (size_t number = 0; number < options_.sites; ++number) AddSite(number == 0);
    }
    writer_->Finish();
    return std::move(attacks_);
  }

 private:
  void AddSite(bool is_first) {
    const uint64_t seed = random_.Next();
    Site site(seed, start_, is_first ? 3600 : random_.LogUniform(120, 86'400));
    if (!background_.empty()) {
      const double stretch = is_first ? 1 : random_.LogUniform(1.0 / 3, 3);
      site.Adopt(background_, stretch);
    } else {
      AddHarmless(site, is_first ? 1 : random_.LogUniform(0.15, 1.5));
    }
    if (!is_first && background_.empty()) AddEpisodes(site, kOtherHarmless, 1);
    sees_inbound_only_ = !is_first && random_.Chance(0.08);
    if (options_.with_attacks) AddAttacks(site, is_first, sees_inbound_only_);
    if (sees_inbound_only_) {
      KeepInboundHalf(site);
    } else if (!is_first && background_.empty()) {
      SpoilBySensor(site);
    }
    Write(site, is_first);
  }

  void AddAttacks(Site& site, bool is_first, bool from_outside_only) {
    for (const Actor attacker : kAttackers) {
      const double chance = attacker == Scan || attacker == Flood ? 0.8 : 0.55;
      const Site::Mark mark = site.mark();
      if (is_first || random_.Chance(chance)) attacker(site);
      const auto is_from_inside = [](const LabelledFlow& one) {
        return one.label != Site::kHarmless && !Site::IsOutsider(one.flow.originator.address);
      };
      if (from_outside_only &&
          std::ranges::any_of(std::span(site.flows).subspan(mark.flows), is_from_inside))
        site.Undo(mark);
    }
    if (!is_first && !from_outside_only) AddEpisodes(site, kOtherAttackers, 1);
  }

  // The flood is made while it is written, since it can be larger than memory.
  void Besiege(Site& site) {
    constexpr double kStart = 600;
    constexpr size_t kHiddenPorts = 1000;
    const Address target = site.Insider();
    const double seconds = std::chrono::duration<double>(kSpoofedGap * options_.spoofed).count();
    ScanPortsOf(site, target, kStart + seconds / 4, seconds / 2 / kHiddenPorts, kHiddenPorts);
    // 240.0.0.0/4 is reserved, and has room for a source of its own for each packet.
    forged_ = {.start = start_ + std::chrono::seconds(static_cast<int>(kStart)),
               .originator = {Site::Named("240.0.0.0"), 0, 1, 40},
               .responder = {target, 80},
               .protocol = kTcp,
               .state = FlowState::kS0,
               .history = "S"};
    forged_left_ = options_.spoofed;
    site.attacks.push_back({"flood",
                            "SYN, spoofed",
                            {Site::Along(forged_.originator.address, 1), options_.spoofed},
                            {target, 1},
                            forged_.start,
                            options_.spoofed});
  }

  void ForgeUntil(Microseconds time) {
    for (; forged_left_ > 0 && forged_.start < time; --forged_left_) {
      forged_.originator.address = Site::Along(forged_.originator.address, 1);
      forged_.originator.port = 1024 + random_.Below(64512);
      writer_->Add({forged_, "flood"});
      forged_.start += kSpoofedGap;
    }
  }

  void Dress(Site& site, bool is_first) {
    constexpr double kDualStackSites = 0.35;
    const uint64_t seed = dressing_.Next();
    if (!sees_inbound_only_) GiveNames(std::span(site.flows).subspan(background_.size()), seed);
    if (!is_first && background_.empty() && dressing_.Chance(kDualStackSites))
      MakeDualStack(site, dressing_.Next());
    NameParties(site);
  }

  void Write(Site& site, bool is_first) {
    if ((is_first && background_.empty()) || options_.format == TrafficFormat::kCapture) {
      for (LabelledFlow& one : site.flows) Shorten(one.flow);
    }
    Dress(site, is_first);
    std::ranges::stable_sort(site.flows, {},
                             [](const LabelledFlow& one) { return one.flow.start; });
    for (const LabelledFlow& one : site.flows) {
      ForgeUntil(one.flow.start);
      writer_->Add(one);
      start_ = std::max(start_, one.flow.start + one.flow.duration);
    }
    ForgeUntil(Microseconds::max());
    start_ += std::chrono::hours(13);  // Longer than a detector remembers.
    std::ranges::stable_sort(site.attacks, {}, &SimulatedAttack::start);
    attacks_.insert(attacks_.end(), site.attacks.begin(), site.attacks.end());
  }

  static constexpr Microseconds kSpoofedGap{10};

  const TrafficOptions& options_;
  Random random_;
  Random dressing_;  // For names and IPv6, so that they change no other draw.
  std::unique_ptr<FlowWriter> writer_;
  std::vector<Flow> background_;
  Microseconds start_ = std::chrono::sys_days(std::chrono::January / 5 / 2026).time_since_epoch() +
                        std::chrono::hours(9);
  bool sees_inbound_only_ = false;  // At the current site.
  Flow forged_;
  size_t forged_left_ = 0;
  std::vector<SimulatedAttack> attacks_;
};

}  // namespace
}  // namespace sim

std::vector<SimulatedAttack> SimulateTraffic(const TrafficOptions& options, OutputFile& file) {
  std::vector<SimulatedAttack> attacks = sim::Simulation(options, file).Run();
  file.Commit();
  return attacks;
}

}  // namespace neuropulse
