// Harmless programs that call by a timer, as implants do.
#include "simulate/hosts/roles.h"
#include "simulate/traffic/payloads.h"

namespace neuropulse::sim {
namespace {

Schedule Timer(Site& site, double least, double most) {
  Random& random = site.random;
  return {.gap = random.LogUniform(least, most),
          .jitter = random.Chance(0.6) ? 0.003 : random.LogUniform(0.02, 0.6),
          .disorder = random.Chance(0.7) ? 0 : random.Uniform(0.3, 1.5),
          .burst = random.Chance(0.75) ? 1 : site.Count(2, 6),
          .burst_gap = random.LogUniform(0.05, 5),
          .pauses = random.OneOf({0.0, 0.0, 0.02}),
          .most_calls = site.Count(10, 150)};
}

void SetVendor(Site& site, const Internet& internet, double nameless, Program& program) {
  using enum Standing;
  const auto standing = site.random.Weighted<Standing>(
      {{86, kPopular}, {6, kOrganisation}, {2.5, kOrdinary}, {6, kHosted}, {nameless, kNameless}});
  const auto provider =
      site.random.Weighted<Provider>({{standing == kNameless ? 15 : 30, Provider::kNone},
                                      {35, Provider::kCloud},
                                      {22, Provider::kCdn},
                                      {13, Provider::kService}});
  SetServer(site, internet, standing, provider, program);
}

}  // namespace

Program Updater(Site& site, const Internet& internet) {
  Random& random = site.random;
  Program program;
  SetVendor(site, internet, 1.5, program);
  program.content = random.Chance(0.78) ? Content::kTls : Content::kHttp;
  program.port = random.Weighted<uint16_t>({{96, program.content == Content::kTls ? 443 : 80},
                                            {2, program.content == Content::kTls ? 8443 : 8080},
                                            {2, UnknownPort(random)}});
  if (program.content == Content::kTls && random.Chance(0.06)) program.protocol = kUdp;
  program.gives_name = random.Chance(0.97);
  program.looks_up = random.Chance(0.93);
  program.tls_client = random.Below(random.Chance(0.75) ? 5 : kTlsClients);
  program.request.method = random.Chance(0.75) ? "GET" : "POST";
  program.request.user_agent = AgentText(random, random.Weighted<Agent>({{68, Agent::kProgram},
                                                                         {17, Agent::kBrowser},
                                                                         {11, Agent::kNone},
                                                                         {4, Agent::kOldBrowser}}));
  program.schedule = Timer(site, random.Chance(0.3) ? 1 : 10, 15'000);
  program.calls_in_flow = random.Chance(0.75) ? 1 : site.Count(2, 200);
  program.sent = random.LogUniform(100, 6000);
  program.received = random.LogUniform(100, 20'000);
  program.variety = random.OneOf({0.0, 0.0, 0.02, 0.1, 0.2, 0.4, 1.0});
  program.large_calls = random.OneOf({0.0, 0.05, 0.2});
  // A firewall may drop it for good.
  program.failing = random.Weighted<double>({{86, 0}, {9, 0.1}, {5, 1}});
  program.sends_nothing = random.Chance(0.02);
  return program;
}

Program PushChannel(Site& site, const Internet& internet) {
  Random& random = site.random;
  Program program;
  SetVendor(site, internet, 3, program);
  program.content = random.Chance(0.72) ? Content::kTls : Content::kOwn;
  program.port = random.Weighted<uint16_t>(
      {{55, 443},
       {3, 80},
       {34, random.OneOf<uint16_t>({993, 4070, 5222, 5223, 5228, 5938, 8883})},
       {8, UnknownPort(random)}});
  program.gives_name = random.Chance(0.92);
  program.looks_up = random.Chance(0.9);
  program.tls_client = random.Below(random.Chance(0.7) ? 5 : kTlsClients);
  program.schedule = Timer(site, 10, 1700);
  program.calls_in_flow = site.Count(10, 2000);
  program.only_keeps_alive = random.Chance(0.3);
  program.sent = random.LogUniform(2, 400);
  program.received = random.LogUniform(2, 400);
  program.large_calls = random.OneOf({0.0, 0.05, 0.3});
  return program;
}

// It keeps time, checks the link or finds its own address.
Program TimeClient(Site& site, const Internet& internet) {
  Random& random = site.random;
  Program program;
  SetServer(site, internet,
            random.Weighted<Standing>(
                {{55, Standing::kPopular}, {40, Standing::kNameless}, {5, Standing::kOrdinary}}),
            random.Chance(0.75) ? Provider::kNone : Provider::kCloud, program);
  program.content = Content::kOwn;
  program.protocol = random.Chance(0.8) ? kUdp : kIcmp;
  program.port = program.protocol == kIcmp ? 8 : random.OneOf<uint16_t>({123, 123, 123, 53, 3478});
  if (program.port == 123 && random.Chance(0.5)) program.service = "ntp";
  program.schedule = Timer(site, 2, 4000);
  program.calls_in_flow = random.OneOf<size_t>({1, 1000});
  program.sent = program.received = 48;
  program.failing = random.OneOf({0.0, 0.0, 0.0, 0.1, 1.0});
  return program;
}

}  // namespace neuropulse::sim
