// Command and control, slow DNS tunnels and generated domains.
#include <algorithm>
#include <functional>

#include "simulate/hosts/roles.h"
#include "simulate/traffic/made_up_names.h"
#include "simulate/traffic/payloads.h"

namespace neuropulse::sim {
namespace {

Schedule Sleeps(Site& site) {
  Random& random = site.random;
  // The recording has room for a few calls at least.
  const double gap = random.Chance(0.6) ? site.Around(60, 1.3) : random.LogUniform(1, 7200);
  return {.gap = std::min(gap, site.seconds() / 8),
          .jitter = random.Chance(0.5) ? 0.003 : random.Uniform(0.03, 0.7),
          .disorder = random.Chance(0.85) ? 0 : random.Uniform(0.3, 1.3),
          .burst = random.Chance(0.75) ? 1 : site.Count(2, 12),
          .burst_gap = random.LogUniform(0.1, 8),
          .pauses = random.OneOf({0.0, 0.0, 0.02}),
          .most_calls = site.Count(20, 400)};
}

// Lab servers, small hosters and hijacked machines are in no provider's ranges.
Provider HosterOf(Random& random, Standing standing) {
  if (standing == Standing::kHosted || standing == Standing::kPopular)
    return random.OneOf({Provider::kCloud, Provider::kCdn});
  return random.Weighted<Provider>({{89, Provider::kNone},
                                    {7, Provider::kCloud},
                                    {standing == Standing::kThrowaway ? 10 : 0, Provider::kCdn}});
}

Standing DrawChannel(Site& site, Program& program) {
  using enum Standing;
  Random& random = site.random;
  program.content =
      random.Weighted<Content>({{32, Content::kHttp}, {44, Content::kTls}, {24, Content::kOwn}});
  const uint16_t unknown = UnknownPort(random);
  if (program.content == Content::kOwn) {
    program.protocol = random.Chance(0.88) ? kTcp : kUdp;
    program.port =
        random.Weighted<uint16_t>({{80, unknown}, {9, 443}, {4, 80}, {5, 8080}, {2, 53}});
    program.calls_in_flow = random.Chance(0.7) ? site.Count(10, 2000) : 1;
    program.only_keeps_alive = random.Chance(0.1);
    program.sent = random.LogUniform(2, 800);
    program.received = random.LogUniform(2, 800);
    return random.Weighted<Standing>(
        {{55, kNameless}, {24, kDynamic}, {18, kThrowaway}, {2, kHosted}, {1, kPopular}});
  }
  const bool is_tls = program.content == Content::kTls;
  program.port = random.Weighted<uint16_t>({{68, is_tls ? 443 : 80},
                                            {is_tls ? 1 : 7, is_tls ? 80 : 443},
                                            {11, is_tls ? 8443 : 8080},
                                            {15, unknown}});
  if (is_tls && random.Chance(0.02)) program.protocol = kUdp;
  program.calls_in_flow = random.Chance(is_tls ? 0.62 : 0.75) ? 1 : site.Count(10, 10'000);
  program.sent = random.LogUniform(60, 3000);
  program.received = random.LogUniform(60, 3000);
  program.tls_client = random.Chance(0.25) ? random.Below(5) : 5 + random.Below(kTlsClients - 5);
  program.request.method = random.Chance(0.5) ? "POST" : "GET";
  program.request.referrer = random.Chance(0.06) ? "www.example.com" : "";
  program.request.user_agent = AgentText(random, random.Weighted<Agent>({{35, Agent::kOldBrowser},
                                                                         {38, Agent::kBrowser},
                                                                         {14, Agent::kProgram},
                                                                         {13, Agent::kNone}}));
  return random.Weighted<Standing>(
      {{41, kNameless}, {50, kThrowaway}, {4, kDynamic}, {4, kHosted}, {2, kPopular}});
}

using Implant = std::function<void(const Address& host, double start)>;

Implant Beaconing(Site& site, const Internet& internet, std::string& kind) {
  Random& random = site.random;
  Program program;
  const Standing standing = DrawChannel(site, program);
  program.schedule = Sleeps(site);
  // An interactive session stays open for as long as the host is up.
  if (program.calls_in_flow > 1 && random.Chance(0.4)) program.calls_in_flow = 10'000;
  program.variety = random.OneOf({0.0, 0.0, 0.0, 0.01, 0.05, 0.2, 0.6});
  program.large_calls = random.OneOf({0.0, 0.02, 0.1, 0.3});
  program.failure = random.Chance(0.6) ? Answer::kSilence : Answer::kReset;
  program.failing = random.Weighted<double>({{68, 0}, {12, 0.3}, {20, 1}});
  program.sends_nothing = random.Chance(0.03);
  kind = program.failing == 1        ? "calls to a dead server"
         : program.calls_in_flow > 1 ? "calls inside connections"
                                     : "beacon";

  // Some have a list of servers, of which many are dead.
  std::vector<Program> channels(random.Chance(0.8) ? 1 : site.Count(2, 6), program);
  for (Program& channel : channels) {
    SetServer(site, internet, standing, HosterOf(random, standing), channel);
    if (channels.size() > 1 && random.Chance(0.4)) channel.failing = 1;
    if (standing == Standing::kNameless && program.content != Content::kOwn &&
        random.Chance(0.13)) {
      channel.name = internet.Name(random, Standing::kPopular);  // A forged Host or SNI.
      channel.looks_up = false;
    }
  }
  return [&site, channels](const Address& host, double start) {
    for (const Program& channel : channels) Run(site, host, channel, start);
  };
}

Implant Tunnelling(Site& site, const Internet& internet) {
  Random& random = site.random;
  const std::string domain = internet.Name(random, Standing::kThrowaway);
  const size_t letters = site.Count(14, 200);
  const uint16_t type = random.OneOf<uint16_t>({1, 1, 5, 10, 15, 16, 16, 16});
  const bool is_hex = random.Chance(0.5);
  const bool is_answered = random.Chance(0.85);
  Schedule schedule = Sleeps(site);
  if (random.Chance(0.3)) schedule.gap = 1;
  return [=, &site](const Address& host, double start) {
    double time = std::max(start, 0.0);
    for (size_t i = 0; i < schedule.most_calls; ++i, time += NextGap(site.random, schedule)) {
      const std::string name =
          is_hex && letters < 64 ? Letters(site.random, letters, "0123456789abcdef") + '.' + domain
                                 : EncodedName(site.random, domain, domain.size() + 1 + letters);
      Ask(site, host, time, name, is_answered ? std::optional(site.Outsider()) : std::nullopt,
          type);
    }
  };
}

Implant Generating(Site& site, const Internet& internet) {
  const uint64_t style = site.random.Next();
  const Schedule schedule{.gap = site.random.LogUniform(0.05, 120),
                          .disorder = site.random.OneOf({0.0, 0.0, 1.0})};
  return [=, &site, &internet](const Address& host, double start) {
    double time = std::max(start, 0.0);
    for (size_t i = site.Count(20, 400); i > 0; --i, time += NextGap(site.random, schedule)) {
      Ask(site, host, time, internet.GeneratedDomain(site.random, style),
          site.random.Chance(0.04) ? std::optional(site.Outsider()) : std::nullopt);
    }
  };
}

}  // namespace

void Infect(Site& site, const Internet& internet, const std::vector<Address>& hosts) {
  const double draw = site.random.Uniform();
  std::string kind = draw < 0.08 ? "slow DNS tunnel" : "generated domains";
  const Implant implant = draw < 0.08   ? Tunnelling(site, internet)
                          : draw < 0.15 ? Generating(site, internet)
                                        : Beaconing(site, internet, kind);
  for (const Address& host : hosts) {
    const size_t first = site.flows.size();
    site.BeginAttack(draw < 0.08 ? "tunnel" : "c2", kind);
    implant(host, std::min(StartOf(site), site.seconds() / 2));
    // A beacon's lookups are like those of any other program.
    for (LabelledFlow& one : std::span(site.flows).subspan(first)) {
      if (draw >= 0.15 && one.flow.responder.address == site.resolver())
        one.label = Site::kHarmless;
    }
    site.EndAttack();
  }
}

}  // namespace neuropulse::sim
