#include "simulate/hosts/program.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <span>

#include "net/names.h"
#include "simulate/traffic/payloads.h"

namespace neuropulse::sim {
namespace {

Microseconds After(double seconds) { return Microseconds(std::llround(seconds * 1e6)); }

std::vector<double> CallTimes(Site& site, const Schedule& schedule, double start) {
  Random& random = site.random;
  const bool is_fixed = random.Chance(0.6);
  std::vector<double> times;
  double time = start < 0 ? random.Uniform(0, schedule.gap) : start;
  while (time < site.seconds() && times.size() < schedule.most_calls) {
    const size_t calls = is_fixed ? schedule.burst : 1 + random.Below(schedule.burst);
    for (size_t i = 0; i < calls; ++i) {
      times.push_back(time);
      if (i + 1 < calls) time += site.Around(schedule.burst_gap, 0.4);
    }
    time += NextGap(random, schedule);
  }
  return times;
}

class Player {
 public:
  Player(Site& site, const Address& host, const Program& program)
      : site_(site),
        random_(site.random),
        program_(program),
        route_(site.Wan(host, program.addresses.front(), program.protocol, program.port)),
        lookup_gap_(random_.LogUniform(60, 20'000)),
        handshake_{random_.Uniform(300, 1900),
                   random_.Chance(0.3) ? random_.Uniform(150, 400) : random_.Uniform(1200, 6500)} {}

  // `is_midway` is for a flow whose start the sensor missed.
  void AddFlow(std::span<const double> times, bool is_midway) {
    const double start = times.front();
    route_.to = random_.OneOf(program_.addresses);
    if (program_.looks_up && !program_.name.empty() && !is_midway &&
        (start > looked_up_at_ + lookup_gap_ || program_.addresses.size() > 1)) {
      Ask(site_, route_.from, start - 0.2, program_.name, route_.to);
      looked_up_at_ = start;
    }
    const bool fails = start >= program_.failing_from && random_.Chance(program_.failing);
    if (route_.protocol == kTcp && (fails || program_.sends_nothing)) {
      for (const double time : times)
        site_.Knock(time, route_, fails ? program_.failure : Answer::kOpenThenReset, tries_);
      return;
    }
    Talk talk{.turns = static_cast<double>(times.size()),
              .seconds = times.back() - start + random_.LogUniform(0.002, 0.5)};
    std::vector<ClientMessage> messages;
    for (const double time : times) {
      const bool is_large = random_.Chance(program_.large_calls);
      double sent = site_.Around(program_.sent, program_.variety) +
                    (is_large ? random_.LogUniform(50, 2e4) : 0);
      if (time == start && program_.content == Content::kTls) {
        sent += handshake_.sent;
        talk.received += handshake_.received;
      } else if (time != start && program_.only_keeps_alive) {
        continue;
      }
      talk.sent += sent;
      talk.received += site_.Around(program_.received, program_.variety) +
                       (is_large ? random_.LogUniform(100, 3e5) : 0);
      messages.push_back(
          {static_cast<uint32_t>(1000 * (time - start)), static_cast<uint32_t>(sent)});
    }
    Exchange(start, talk, fails);
    Describe(site_.flows.back().flow, std::move(messages), is_midway && route_.protocol == kTcp);
  }

 private:
  void Exchange(double start, const Talk& talk, bool fails) {
    if (route_.protocol == kTcp) {
      site_.Connect(start, route_, talk);
      if (program_.only_keeps_alive)
        site_.flows.back().flow.originator.packets += std::llround(talk.turns);
      return;
    }
    const double packets = std::max(talk.turns, std::ceil(talk.sent / 1100));
    const double replies = fails ? 0 : std::max(talk.turns, std::ceil(talk.received / 1200));
    site_.Send(start, route_,
               {packets, talk.sent / packets, replies, talk.received / std::max(replies, 1.0),
                talk.seconds});
  }

  void Describe(Flow& flow, std::vector<ClientMessage> messages, bool is_midway) {
    constexpr size_t kMostMessages = 32;
    const std::string name = program_.gives_name ? program_.name : "";
    if (program_.content == Content::kHttp) {
      HttpEvent request = program_.request;
      request.host = name.empty() ? flow.responder.address.ToString() : name;
      request.status = 200;
      for (const ClientMessage& message : messages)
        flow.events.push_back({flow.start + After(message.milliseconds / 1000.0 + 0.001), request});
    } else if (program_.content == Content::kTls && !is_midway) {
      TlsEvent hello = HandshakeOfClient(program_.tls_client, name, "");
      hello.is_quic = flow.protocol == kUdp;
      flow.events.push_back({flow.start + After(0.001), hello});
    } else if (!is_midway) {
      flow.service = program_.service;
    }
    for (const Event& event : flow.events) NameBy(event, flow);
    if (is_midway) {
      flow.history = "DadA";
      flow.state = FlowState::kOth;
    }
    if (messages.size() < 2) return;
    flow.messages.assign(
        messages.end() - static_cast<ptrdiff_t>(std::min(messages.size(), kMostMessages)),
        messages.end());
  }

  Site& site_;
  Random& random_;
  const Program& program_;
  Route route_;
  double lookup_gap_;
  Talk handshake_;
  double tries_ = random_.OneOf({1, 2, 3, 3});
  double looked_up_at_ = -INFINITY;
};

}  // namespace

double NextGap(Random& random, const Schedule& schedule) {
  const double pause = random.Chance(schedule.pauses) ? random.LogUniform(300, 40'000) : 0;
  const double gap = schedule.gap * (1 + schedule.jitter * random.Uniform(-1, 1)) *
                     std::exp(random.Normal(0, schedule.disorder));
  return gap + random.Exponential(0.05) + pause;
}

void Run(Site& site, const Address& host, const Program& program, double start) {
  // No flow of UDP or ICMP outlasts a pause of a minute.
  constexpr double kIdleTimeout = 60;
  // Calls inside one connection take no room in a log, so they can go on for far longer.
  Schedule schedule = program.schedule;
  if (program.content != Content::kHttp && program.protocol == kTcp && program.failing == 0 &&
      !program.sends_nothing)
    schedule.most_calls = std::max(schedule.most_calls, program.calls_in_flow);
  const std::vector<double> times = CallTimes(site, schedule, start);
  Player player(site, host, program);
  for (size_t first = 0, end = 0; first < times.size(); first = end) {
    do {
      ++end;
    } while (end < times.size() && end - first < program.calls_in_flow &&
             (program.protocol == kTcp || times[end] - times[end - 1] < kIdleTimeout));
    player.AddFlow(std::span(times).subspan(first, end - first),
                   start < 0 && first == 0 && end > 1);
  }
}

void Ask(Site& site, const Address& host, double time, const std::string& name,
         std::optional<Address> answer, uint16_t type) {
  constexpr uint16_t kNoSuchDomain = 3;
  const auto size = static_cast<double>(name.size() + kQueryOverhead);
  site.Send(time, {host, site.resolver(), kUdp, 53, 0.02}, {1, size, 1, size + (answer ? 16 : 70)});
  Flow& flow = site.flows.back().flow;
  DnsEvent dns{.query = name,
               .id = static_cast<uint16_t>(site.random.Next()),
               .type = type,
               .code = answer ? uint16_t{0} : kNoSuchDomain};
  if (answer && type == 1) dns.addresses = {*answer};
  flow.events.push_back({flow.start, std::move(dns)});
  flow.service = "dns";
}

void SetServer(Site& site, const Internet& internet, Standing standing, Provider provider,
               Program& program) {
  program.name = internet.Name(site.random, standing);
  const bool rotates = standing != Standing::kNameless &&
                       site.random.Chance(provider == Provider::kNone ? 0.12 : 0.45);
  program.addresses.resize(rotates ? site.Count(2, 30) : 1);
  for (Address& address : program.addresses) address = internet.Server(site.random, provider);
}

uint16_t UnknownPort(Random& random) {
  return static_cast<uint16_t>(random.LogUniform(1024, 65'535));
}

std::string AgentText(Random& random, Agent agent) {
  if (agent == Agent::kBrowser)
    return fmt::format("Mozilla/5.0 (Windows NT 10.0) Chrome/{}", 120 + random.Below(3));
  if (agent == Agent::kOldBrowser)
    return fmt::format("Mozilla/4.0 (compatible; MSIE {}.0)", 6 + random.Below(4));
  return agent == Agent::kProgram ? Letters(random, 7) + "/1.0" : "";
}

}  // namespace neuropulse::sim
