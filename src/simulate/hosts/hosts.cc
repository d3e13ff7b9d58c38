#include <algorithm>
#include <chrono>
#include <optional>

#include "simulate/hosts/roles.h"
#include "simulate/simulate.h"
#include "simulate/traffic/dual_stack.h"
#include "simulate/traffic/naming.h"
#include "simulate/traffic/writers.h"

namespace neuropulse {
namespace sim {
namespace {

// The computers of a site share most of their programs.
std::vector<Program> InstalledPrograms(Site& site, const Internet& internet, size_t count) {
  std::vector<Program> programs(count);
  for (Program& program : programs) {
    program = site.random.Weighted<decltype(&Updater)>(
        {{62, Updater}, {24, PushChannel}, {14, TimeClient}})(site, internet);
  }
  return programs;
}

// In some countries and trades, few of the vendors are in any list.
void MakeUnfamiliar(Site& site, const Internet& internet, std::vector<Program>& programs) {
  const double share = site.random.Uniform();
  for (Program& program : programs) {
    if (site.random.Chance(share) && !program.name.empty()) {
      program.name = internet.Name(site.random,
                                   site.random.OneOf({Standing::kOrdinary, Standing::kThrowaway}));
    }
  }
}

// What the hosts of a site have in common.
struct Surroundings {
  const Internet& internet;
  std::vector<Program> installed;
  std::optional<double> outage;  // The time from which the uplink is down.
};

// When the uplink is down, all programs fail at once and try again more often.
void RunAll(Site& site, const Address& host, const std::vector<Program>& programs, double share,
            std::optional<double> outage) {
  for (Program program : programs) {
    if (!site.random.Chance(share)) continue;
    if (outage) {
      program.failing = 1;
      // A program that starts late may have only an address from its cache.
      program.failing_from = site.random.Chance(0.75) ? *outage : 0;
      program.looks_up = program.failing_from > 0;
      program.schedule.gap = std::min(program.schedule.gap, site.seconds() / 30);
    }
    const bool starts_late = outage && program.failing_from == 0;
    Run(site, host, program, starts_late ? *outage : StartOf(site));
  }
}

// Returns whether the host is one person's computer.
bool Live(Site& site, const Surroundings& around, const Address& host) {
  const auto& [internet, installed, outage] = around;
  Random& random = site.random;
  const double role = random.Uniform();
  if (role < 0.25) {
    for (size_t i = site.Count(1, 4); i > 0; --i) ServeVendor(site, internet, host);
    for (size_t i = random.Below(3); i > 0; --i) Run(site, host, TimeClient(site, internet), -1);
    return false;
  }
  if (role < 0.3) {  // A proxy or a NAT gateway, with many people behind it.
    std::vector<Program> programs = InstalledPrograms(site, internet, site.Count(12, 120));
    MakeUnfamiliar(site, internet, programs);
    for (Program& program : programs)
      program.schedule.gap = std::min(program.schedule.gap, site.seconds() / 10);
    RunAll(site, host, programs, 1, outage);
    BrowseWeb(site, internet, host, site.Count(100, 800));
    return false;
  }
  // A short recording, or an extract of one, shows only a part of what a computer does.
  RunAll(site, host, installed, role < 0.55 ? random.Uniform(0, 0.3) : 0.7, outage);
  if (role > 0.55) BrowseWeb(site, internet, host, site.Count(3, random.Chance(0.85) ? 40 : 800));
  for (const auto& [episode, chance] : {std::pair{&UseVpn, 0.12},
                                        {CallOrPlay, 0.1},
                                        {JoinSwarm, 0.06},
                                        {AskForReputations, 0.2},
                                        {AskForManyDomains, 0.12}}) {
    if (random.Chance(chance)) episode(site, internet, host);
  }
  return true;
}

// Sensors differ in what they show, whatever the hosts do.
void ShowAsSensor(Site& site) {
  enum class View : uint8_t { kPackets, kLogs, kConnLog, kFlows };
  const auto view = site.random.Weighted<View>(
      {{48, View::kPackets}, {26, View::kLogs}, {12, View::kConnLog}, {14, View::kFlows}});
  if (site.random.Chance(0.12)) {
    std::erase_if(site.flows, [&](const LabelledFlow& one) {
      return one.flow.responder.address == site.resolver() && one.label == Site::kHarmless;
    });
  }
  for (auto& [flow, label] : site.flows) {
    if (view >= View::kLogs) flow.messages.clear();
    if (view >= View::kFlows) flow.service.clear();
    if (view >= View::kConnLog) {
      flow.events.clear();
      flow.server_name.clear();
      flow.is_proxied = false;
    }
    // Zeek logs no JA4 without a plugin.
    for (Event& event : flow.events) {
      if (auto* tls = std::get_if<TlsEvent>(&event.content); tls != nullptr && view == View::kLogs)
        tls->ja4.clear();
    }
  }
}

// As on one leg of a tap.
void ShowOneDirection(Site& site) {
  const bool shows_clients = site.random.Chance(0.5);
  for (auto& [flow, label] : site.flows) {
    FlowEnd& unseen = shows_clients ? flow.responder : flow.originator;
    unseen = {unseen.address, unseen.port};
    std::erase_if(flow.history, [&](char letter) { return (letter >= 'a') == shows_clients; });
    if (shows_clients || flow.responder.port == 53) continue;
    flow.events.clear();
    flow.messages.clear();
    flow.server_name.clear();
  }
  std::erase_if(site.flows, [](const LabelledFlow& one) {
    return one.flow.originator.packets + one.flow.responder.packets == 0;
  });
}

// The computers' calls to the web go to a proxy at the site, which looks the names up.
void RouteThroughProxy(Site& site, const std::vector<Address>& computers) {
  const Address proxy = site.QuietInsider();
  for (auto& [flow, label] : site.flows) {
    const uint16_t port = flow.responder.port;
    if (flow.protocol != kTcp || (port != 80 && port != 443) || flow.events.empty() ||
        std::ranges::count(computers, flow.originator.address) == 0)
      continue;
    if (flow.server_name.empty()) flow.server_name = flow.responder.address.ToString();
    flow.is_proxied = true;
    flow.responder.address = proxy;
    flow.responder.port = 3128;
  }
}

// Returns the computers. An outage would hide an implant, so a site with one gets none.
std::vector<Address> Populate(Site& site, const Internet& internet, bool with_attacks,
                              bool has_outage) {
  Random& random = site.random;
  std::vector<Address> hosts = site.hosts();
  if (random.Chance(0.45)) hosts.resize(1);
  Surroundings around{internet, InstalledPrograms(site, internet, site.Count(2, 20))};
  if (has_outage) {
    around.outage = site.seconds() * random.Uniform(0, 0.7);
    // Calls to familiar names would look harmless without the outage too, and so not teach it.
    around.installed = InstalledPrograms(site, internet, site.Count(8, 30));
    MakeUnfamiliar(site, internet, around.installed);
  }
  std::vector<Address> computers;
  for (const Address& host : hosts) {
    if (Live(site, around, host)) computers.push_back(host);
  }
  if (around.outage) {
    std::erase_if(site.flows, [&](const LabelledFlow& one) {
      return one.flow.responder.packets > 0 &&
             one.flow.start + one.flow.duration > site.TimeOf(*around.outage);
    });
    return computers;
  }
  if (random.Chance(0.08)) FaceTheInternet(site, internet);
  for (size_t i = with_attacks ? site.Count(1, 3) : 0; i > 0; --i) {
    random.Shuffle(hosts);
    const size_t infected = std::min(hosts.size(), random.Chance(0.8) ? 1 : site.Count(2, 4));
    Infect(site, internet, {hosts.begin(), hosts.begin() + static_cast<ptrdiff_t>(infected)});
  }
  return computers;
}

}  // namespace
}  // namespace sim

std::vector<SimulatedAttack> SimulateHosts(const HostOptions& options, OutputFile& file) {
  const sim::Internet internet(options.names);
  const std::unique_ptr<sim::FlowWriter> writer = sim::MakeJsonWriter(file);
  Random random(options.seed);
  Microseconds start = std::chrono::sys_days(std::chrono::January / 5 / 2026).time_since_epoch();
  std::vector<SimulatedAttack> attacks;
  for (size_t number = 0; number < options.sites; ++number) {
    const uint64_t seed = random.Next();
    sim::Site site(
        seed, start,
        number == 0 ? 86'400 : random.LogUniform(random.Chance(0.25) ? 20'000 : 200, 200'000));
    const std::vector<Address> computers =
        sim::Populate(site, internet, options.with_attacks, number > 0 && random.Chance(0.12));
    if (number > 0 && random.Chance(0.2)) sim::RouteThroughProxy(site, computers);
    if (number > 0) sim::ShowAsSensor(site);
    if (number > 0 && random.Chance(0.07)) sim::ShowOneDirection(site);
    if (number > 0 && random.Chance(0.1)) sim::MakeDualStack(site, random.Next());
    sim::NameParties(site);
    std::ranges::stable_sort(site.flows, {},
                             [](const sim::LabelledFlow& one) { return one.flow.start; });
    for (const sim::LabelledFlow& one : site.flows) {
      writer->Add(one);
      start = std::max(start, one.flow.start + one.flow.duration);
    }
    start += std::chrono::days(36);  // Longer than a relation is kept.
    attacks.insert(attacks.end(), site.attacks.begin(), site.attacks.end());
  }
  writer->Finish();
  file.Commit();
  return attacks;
}

}  // namespace neuropulse
