// Harmless activity that has many destinations, or no name.
#include <fmt/format.h>

#include <array>

#include "simulate/hosts/roles.h"
#include "simulate/traffic/made_up_names.h"
#include "simulate/traffic/payloads.h"

namespace neuropulse::sim {
namespace {

Provider CloudOrNone(Random& random, double cloud) {
  return random.Chance(cloud) ? Provider::kCloud : Provider::kNone;
}

// Most sites get one call. Favourites are read for a while, and some of their pages poll.
void SetVisits(Site& site, bool is_favourite, Program& page) {
  Random& random = site.random;
  const bool polls = is_favourite && random.Chance(0.04);
  page.schedule = {.gap = random.LogUniform(3, polls ? 300 : 3000),
                   .jitter = 0.02,
                   .disorder = polls ? 0 : random.Uniform(0.7, 2),
                   .burst = polls ? 1 : site.Count(1, 4),
                   .burst_gap = random.LogUniform(0.05, 3),
                   .most_calls = is_favourite ? site.Count(3, 60) : 1};
  page.calls_in_flow = random.Chance(0.4) ? 1 : site.Count(1, polls ? 60 : 6);
  page.sent = random.LogUniform(100, 3000);
  page.received = random.LogUniform(200, polls ? 3000 : 2e5);
  page.variety = polls ? random.OneOf({0.0, 0.05, 0.3}) : random.Uniform(0.4, 1.3);
}

}  // namespace

void BrowseWeb(Site& site, const Internet& internet, const Address& host, size_t domains) {
  using enum Standing;
  Random& random = site.random;
  const size_t client = random.Below(3);
  const std::string agent =
      AgentText(random, random.Chance(0.8) ? Agent::kBrowser : Agent::kOldBrowser);
  const bool has_encrypted_dns = random.Chance(0.1);
  const double familiar = random.Chance(0.7) ? 70 : random.LogUniform(0.1, 70);
  const double start = site.seconds() * random.Uniform(0, 0.7);
  const double seconds = std::min(site.seconds() - start, random.LogUniform(300, 40'000));
  const size_t favourites = site.Count(4, 30);
  for (size_t i = 0; i < domains; ++i) {
    Program page;
    SetServer(site, internet,
              random.Weighted<Standing>({{familiar, kPopular},
                                         {5, kOrganisation},
                                         {18, kOrdinary},
                                         {5, kHosted},
                                         {1.5, kThrowaway},
                                         {0.3, kDynamic}}),
              random.OneOf({Provider::kNone, Provider::kCloud, Provider::kCdn}), page);
    page.content = random.Chance(0.8) ? Content::kTls : Content::kHttp;
    page.port = page.content == Content::kTls ? 443 : 80;
    if (page.content == Content::kTls && random.Chance(0.15)) page.protocol = kUdp;
    page.looks_up = !has_encrypted_dns;
    page.tls_client = client;
    page.request = {
        .method = "GET", .user_agent = agent, .referrer = random.Chance(0.9) ? page.name : ""};
    SetVisits(site, i < favourites, page);
    Run(site, host, page, start + random.Uniform(0, seconds));
  }
}

// Devices use odd ports and old TLS stacks. Cameras register with several fixed servers at once.
void ServeVendor(Site& site, const Internet& internet, const Address& host) {
  using enum Standing;
  Random& random = site.random;
  Program program = random.Chance(0.5) ? PushChannel(site, internet) : Updater(site, internet);
  const auto standing = random.Weighted<Standing>(
      {{55, kPopular}, {12, kOrganisation}, {20, kOrdinary}, {13, kHosted}});
  SetServer(site, internet, standing, CloudOrNone(random, 0.72), program);
  program.tls_client = 5 + random.Below(kTlsClients - 5);
  program.gives_name = random.Chance(0.7);
  if (random.Chance(0.15)) program.port = UnknownPort(random);
  if (random.Chance(0.8)) return Run(site, host, program, StartOf(site));

  program.protocol = kUdp;
  program.content = Content::kOwn;
  program.port = UnknownPort(random);
  program.sent = random.LogUniform(4, 300);
  program.received = random.LogUniform(4, 300);
  program.variety = program.large_calls = 0;
  program.only_keeps_alive = false;
  program.schedule.gap = random.LogUniform(5, 120);
  program.calls_in_flow = 1000;
  const bool is_named = random.Chance(0.5);
  const double start = StartOf(site);
  for (size_t servers = site.Count(is_named ? 1 : 2, 5); servers > 0; --servers) {
    SetServer(site, internet, is_named ? standing : kNameless, CloudOrNone(random, 0.6), program);
    program.failing = random.OneOf({0, 0, 0, 1});
    Run(site, host, program, start);
  }
}

void UseVpn(Site& site, const Internet& internet, const Address& host) {
  Random& random = site.random;
  Program program;
  SetServer(site, internet,
            random.Weighted<Standing>(
                {{50, Standing::kNameless}, {25, Standing::kPopular}, {25, Standing::kOrdinary}}),
            CloudOrNone(random, 0.2), program);
  program.protocol = random.Chance(0.7) ? kUdp : kTcp;
  program.port =
      random.Weighted<uint16_t>({{60, random.OneOf<uint16_t>({22, 1194, 4500, 41641, 51820})},
                                 {28, 443},
                                 {12, UnknownPort(random)}});
  program.content = program.port == 443 && random.Chance(program.name.empty() ? 0.2 : 0.8)
                        ? Content::kTls
                        : Content::kOwn;
  program.tls_client = random.Below(kTlsClients);
  const bool is_idle = program.port != 443 && random.Chance(0.2);
  program.schedule = {.gap = is_idle ? 25 : random.LogUniform(2, 60),
                      .disorder = is_idle ? 0.0 : 1.0,
                      .most_calls = site.Count(10, 300)};
  program.calls_in_flow = 1000;
  program.sent = is_idle ? 32 : random.LogUniform(500, 1e5);
  program.received = is_idle ? 32 : random.LogUniform(2000, 1e6);
  program.variety = is_idle ? 0 : 1.5;
  Run(site, host, program, StartOf(site));
}

// Media has many packets and hardly a pause. A game also pings its regions.
void CallOrPlay(Site& site, const Internet& internet, const Address& host) {
  Random& random = site.random;
  const Provider provider =
      random.OneOf({Provider::kNone, Provider::kNone, Provider::kCloud, Provider::kService});
  const Address server = internet.Server(random, provider);
  for (size_t i = site.Count(1, 20); i > 0; --i) {
    const double seconds = random.LogUniform(20, 4000);
    const double packets = seconds * random.LogUniform(0.2, 200);
    site.Send(site.Moment(), site.Wan(host, server, kUdp, UnknownPort(random)),
              {packets, random.LogUniform(40, 1100), packets * random.Uniform(0.5, 2),
               random.LogUniform(40, 1100), seconds});
  }
  Program program;
  program.protocol = random.Chance(0.75) ? kUdp : kTcp;
  program.content = Content::kOwn;
  program.port = UnknownPort(random);
  program.schedule = {.gap = random.LogUniform(1, 20),
                      .disorder = random.OneOf({0.0, 0.6, 1.0}),
                      .most_calls = site.Count(4, 40)};
  program.calls_in_flow = 1000;
  program.sent = program.received = random.LogUniform(20, 2000);
  program.variety = random.OneOf({0.0, 0.7, 1.2});
  const double start = site.Moment();
  for (size_t i = site.Count(1, 8); i > 0; --i) {
    program.addresses = {internet.Server(random, provider)};
    Run(site, host, program, start);
  }
}

void JoinSwarm(Site& site, const Internet& internet, const Address& host) {
  Random& random = site.random;
  const uint16_t usual = random.OneOf<uint16_t>({6881, 8333, 41641, UnknownPort(random)});
  const double on_usual = random.Uniform();
  const double start = site.Moment();
  const double seconds = random.LogUniform(20, 2000);
  const size_t peers = site.Count(12, 400);
  for (size_t i = 0; i < peers; ++i) {
    Program peer;
    peer.addresses = {internet.Server(random, Provider::kNone)};
    peer.protocol = random.Chance(0.55) ? kUdp : kTcp;
    peer.port = random.Chance(on_usual) ? usual : UnknownPort(random);
    peer.content = Content::kOwn;
    peer.schedule = {
        .gap = random.LogUniform(3, 900),
        .jitter = 0.1,
        .disorder = random.OneOf({0.0, 0.5, 1.2}),
        .most_calls = random.Chance(12 / static_cast<double>(peers)) ? site.Count(4, 40) : 1};
    peer.calls_in_flow = site.Count(1, 100);
    peer.sent = random.LogUniform(20, 3000);
    peer.received = random.LogUniform(20, 3e4);
    peer.variety = random.OneOf({0.0, 0.3, 1.5});
    peer.failing = random.Chance(0.5) ? 1 : 0;
    Run(site, host, peer, start + random.Uniform(0, seconds));
  }
}

// Antivirus programs, blocklists and CDNs put hashes and addresses into names.
void AskForReputations(Site& site, const Internet& internet, const Address& host) {
  Random& random = site.random;
  const double kind = random.Uniform();
  const std::string domain = internet.Name(
      random, random.Weighted<Standing>({{85, Standing::kPopular},
                                         {8, Standing::kOrganisation},
                                         {kind < 0.35 ? 3 : 25, Standing::kOrdinary}}));
  const size_t letters = kind < 0.35 ? site.Count(20, 150) : site.Count(4, 16);
  const Schedule schedule{.gap = random.LogUniform(1, 300),
                          .disorder = random.OneOf({0.0, 1.0, 1.0, 1.5})};
  const double failing = random.OneOf({0.0, 0.0, 0.7, 1.0});
  const uint16_t type = random.Chance(0.75) ? 1 : 16;
  double time = site.Moment();
  for (size_t i = site.Count(6, 250); i > 0; --i, time += NextGap(random, schedule)) {
    const auto octet = [&] { return random.Below(256); };
    const std::string name =
        kind > 0.7
            ? fmt::format("{}.{}", fmt::join(std::array{octet(), octet(), octet(), octet()}, "."),
                          domain)
            : EncodedName(random, domain, domain.size() + 1 + letters);
    Ask(site, host, time, name,
        random.Chance(failing) ? std::nullopt : std::optional(Site::Named("127.0.0.2")), type);
  }
}

// A mail server, a crawler or a resolver asks for all sorts of domains, and some are gone.
void AskForManyDomains(Site& site, const Internet& internet, const Address& host) {
  Random& random = site.random;
  const double gone = random.LogUniform(0.01, 0.25);
  const double gap = random.LogUniform(0.1, 60);
  double time = site.Moment();
  for (size_t i = site.Count(40, 800); i > 0; --i, time += random.Exponential(gap)) {
    const bool is_gone = random.Chance(gone);
    const Standing standing = random.Chance(is_gone ? 0.2 : 0.02) ? Standing::kThrowaway
                              : is_gone || random.Chance(0.5)     ? Standing::kOrdinary
                                                                  : Standing::kPopular;
    Ask(site, host, time, internet.Name(random, standing),
        is_gone ? std::nullopt : std::optional(site.Outsider()));
  }
  // A program whose vendor is gone asks for it for ever.
  const std::string name =
      internet.Name(random, random.OneOf({Standing::kOrdinary, Standing::kPopular}));
  const Schedule schedule{.gap = random.LogUniform(2, 4000)};
  for (size_t i = site.Count(4, 100); i > 0; --i)
    Ask(site, host, time += NextGap(random, schedule), name, std::nullopt);
}

// Scanners, guessers and monitors come back to it by their own timers.
void FaceTheInternet(Site& site, const Internet& internet) {
  Random& random = site.random;
  const Address server = internet.Server(random, CloudOrNone(random, 0.4));
  for (size_t i = site.Count(1, 5); i > 0; --i) Run(site, server, Updater(site, internet), -1);
  const size_t strangers = site.Count(8, 300);
  for (size_t i = 0; i < strangers; ++i) {
    Program probe;
    probe.addresses = {server};
    probe.port =
        random.OneOf<uint16_t>({22, 80, 443, 8080, UnknownPort(random), UnknownPort(random)});
    probe.content = probe.port == 443  ? Content::kTls
                    : probe.port == 80 ? Content::kHttp
                                       : Content::kOwn;
    probe.tls_client = random.Below(kTlsClients);
    probe.request.method = random.OneOf({"GET", "GET", "POST"});
    probe.request.user_agent = AgentText(random, static_cast<Agent>(random.Below(4)));
    probe.failing = probe.port > 443 ? 1 : 0;
    probe.schedule = {
        .gap = random.LogUniform(2, 5000),
        .jitter = random.LogUniform(0.01, 0.6),
        .most_calls = random.Chance(12 / static_cast<double>(strangers)) ? site.Count(4, 150) : 1};
    Run(site, site.Outsider(), probe, site.Moment());
  }
}

}  // namespace neuropulse::sim
