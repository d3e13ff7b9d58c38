#include "simulate/traffic/site.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <set>
#include <span>
#include <utility>

namespace neuropulse::sim {
namespace {

Address V4(std::array<uint8_t, 4> bytes) { return Address::FromV4(bytes.data()); }

Microseconds Span(double seconds) { return Microseconds(std::llround(seconds * 1e6)); }

double SecondsOf(Microseconds span) { return std::chrono::duration<double>(span).count(); }

}  // namespace

Site::Site(uint64_t seed, Microseconds start, double seconds)
    : random(seed),
      start_(start),
      seconds_(seconds),
      first_inside_(V4({10, static_cast<uint8_t>(random.Below(200)), 0, 0})),
      resolver_(Along(first_inside_, 1)),
      tcp_header_(random.OneOf({40, 52})),
      segment_(random.Chance(0.85) ? random.Uniform(1300, 1460) : random.Uniform(2000, 9000)) {
  for (size_t i = Count(1, 12); i > 0; --i) hosts_.push_back(Along(first_inside_, 10 + i));
}

void Site::Adopt(const std::vector<Flow>& background, double stretch) {
  std::vector<Address> busy;
  for (Flow flow : background) {
    const Microseconds start = TimeOf(stretch * SecondsOf(flow.start - background.front().start));
    for (Event& event : flow.events)
      event.time = start + Span(stretch * SecondsOf(event.time - flow.start));
    for (ClientMessage& message : flow.messages) {
      message.milliseconds =
          static_cast<uint32_t>(std::min<double>(message.milliseconds * stretch, UINT32_MAX));
    }
    flow.start = start;
    flow.duration = Span(stretch * SecondsOf(flow.duration));
    if (flow.originator.address.is_v4()) {
      busy.push_back(flow.originator.address);
      if (flow.responder.port == 53 && flow.responder.address.is_v4())
        resolver_ = flow.responder.address;
    }
    moments_.push_back(SecondsOf(flow.start - start_));
    flows.push_back({std::move(flow), kHarmless});
  }
  if (!busy.empty()) hosts_ = std::move(busy);
}

Microseconds Site::TimeOf(double time) const { return start_ + Span(time); }

Address Site::Named(std::string_view address) {
  return Address::Parse(address).value_or(Address());
}

Address Site::Along(Address first, uint64_t count) {
  for (size_t at = first.bytes.size() - 1; at >= 12; --at) {
    count += first.bytes[at];
    first.bytes[at] = static_cast<uint8_t>(count);
    count >>= 8;
  }
  return first;
}

Address Site::QuietInsider() { return Along(first_inside_, 256 + random.Below(60'000)); }

// 100.64.0.0/10 belongs to no one on the Internet.
Address Site::Outsider() { return Along(V4({100, 64, 0, 0}), random.Below(4'000'000)); }

bool Site::IsOutsider(const Address& address) {
  return address.is_v4() && address.bytes[12] == 100 && address.bytes[13] >> 6 == 1;
}

Route Site::Lan(const Address& from, const Address& to, uint8_t protocol, uint16_t port) {
  return {from, to, protocol, port, random.LogUniform(0.00005, 0.005)};
}

Route Site::Wan(const Address& from, const Address& to, uint8_t protocol, uint16_t port) {
  return {from, to, protocol, port, random.LogUniform(0.006, 0.35)};
}

Route Site::LanOrWan(const Address& from, double share_of_lan, uint8_t protocol, uint16_t port) {
  return random.Chance(share_of_lan) ? Lan(from, QuietInsider(), protocol, port)
                                     : Wan(from, Outsider(), protocol, port);
}

bool Site::Outlasts(const Flow& flow) const {
  return flow.start + flow.duration > TimeOf(seconds_);
}

double Site::Moment() {
  if (!moments_.empty()) return random.OneOf(moments_);
  return random.Chance(0.3) ? random.Uniform() : seconds_ * random.Uniform(0, 0.8);
}

size_t Site::Fitting(double time, double gap, double most) const {
  return static_cast<size_t>(std::clamp((seconds_ - time) / gap, 1.0, most));
}

Flow& Site::Open(double time, const Route& route, double seconds) {
  next_port_ = (next_port_ + 1) % 28'000;
  Flow flow{
      .start = TimeOf(std::max(time, 0.0)),
      .duration = Span(seconds),
      .originator = {route.from, route.from_port != 0 ? route.from_port
                                                      : static_cast<uint16_t>(35'000 + next_port_)},
      .responder = {route.to, route.port},
      .protocol = route.protocol};
  if (route.protocol == kIcmp) {
    flow.originator.port = route.port;
    flow.responder.port = IcmpPartner(kIcmp, route.port).value_or(3);
  } else if (!HasPorts(route.protocol)) {
    flow.originator.port = flow.responder.port = 0;
  }
  flows.push_back({std::move(flow), label_});
  return flows.back().flow;
}

void Site::Fill(FlowEnd& end, double packets, double payload, double header) {
  end.packets = std::llround(packets);
  end.payload_bytes = end.packets == 0 ? 0 : std::llround(payload);
  end.ip_bytes = end.payload_bytes + end.packets * std::llround(header);
}

double Site::Connect(double time, const Route& route, const Talk& talk) {
  const auto segments = [&](double bytes) {
    return bytes < 1 ? 0 : std::min(bytes, std::max(talk.turns, std::ceil(bytes / segment_)));
  };
  const double out = segments(talk.sent);
  const double in = segments(talk.received);
  const double acknowledged = random.Uniform(0.15, 0.8);
  const double seconds =
      talk.seconds + Around(route.rtt, 0.15) * (2 + talk.turns + std::log2(1 + (out + in) / 10));
  Flow& flow = Open(time, route, seconds);
  Fill(flow.originator, out + acknowledged * in + random.OneOf({3, 4, 4}), talk.sent, tcp_header_);
  Fill(flow.responder, in + acknowledged * out + random.OneOf({2, 3}), talk.received, tcp_header_);
  // The options of a SYN.
  flow.originator.ip_bytes += 8;
  flow.responder.ip_bytes += 8;
  flow.history = std::string("ShA") + (out > 0 ? "D" : "") + (in > 0 ? "d" : "");
  const bool is_reset = random.Chance(0.15);
  flow.history += is_reset ? "R" : "Ff";
  flow.state = is_reset ? FlowState::kRsto : FlowState::kSf;
  return time + seconds;
}

void Site::Repack(double sent, double received) {
  Flow& flow = flows.back().flow;
  Fill(flow.originator, sent, static_cast<double>(flow.originator.payload_bytes), tcp_header_);
  Fill(flow.responder, received, static_cast<double>(flow.responder.payload_bytes), tcp_header_);
}

double Site::Knock(double time, const Route& route, Answer answer, double tries, char flag) {
  const bool is_silent = answer == Answer::kSilence;
  const double retrying = is_silent ? std::min(4.9, std::exp2(tries - 1) - 1) : (tries - 1) / 2;
  const double seconds = Around(retrying + (is_silent ? 0 : route.rtt), 0.01);
  Flow& flow = Open(time, route, seconds);
  // A host sends the same options each time.
  const double size =
      flag != 'S' ? 40 : std::array{40, 44, 44, 48, 52, 60, 60, 64}[route.from.bytes[15] % 8];
  Fill(flow.originator, tries, 0, size);
  if (flag != 0) flow.history = flag;
  if (is_silent) {
    flow.state = flag == 'S' ? FlowState::kS0 : flag == 'F' ? FlowState::kSh : FlowState::kOth;
  } else if (answer == Answer::kReset) {
    Fill(flow.responder, tries, 0, 40);
    flow.history += 'r';
    flow.state = flag == 'S' ? FlowState::kRej : FlowState::kRstrh;
  } else {
    Fill(flow.originator, answer == Answer::kHalfOpen ? 2 : 3, 0, (size + 40) / 2);
    Fill(flow.responder, 1, 0, std::max(44.0, size));
    flow.history = answer == Answer::kHalfOpen ? "ShR" : "ShAR";
    flow.state = FlowState::kRsto;
  }
  return time + seconds;
}

double Site::Send(double time, const Route& route, const Burst& burst, char flag) {
  const double packets = std::max(1.0, std::round(burst.packets));
  const double replies = std::round(burst.replies);
  const double seconds =
      (packets > 1 ? burst.seconds : 0) + (replies > 0 ? Around(route.rtt, 0.4) : 0);
  Flow& flow = Open(time, route, seconds);
  const bool is_tcp = route.protocol == kTcp;
  Fill(flow.originator, packets, packets * std::round(burst.size), is_tcp ? 40 : 28);
  Fill(flow.responder, replies, replies * std::round(burst.reply_size), is_tcp ? 40 : 28);
  flow.state = StateWithoutHandshake(flow);
  if (route.protocol == kUdp) flow.history = replies > 0 ? "Dd" : "D";
  if (is_tcp) {
    const bool is_syn = flag == 'S';
    flow.history = {flag};
    if (replies > 0) flow.history += is_syn ? 'h' : flag == 'D' ? 'd' : 'r';
    if (is_syn) flow.state = replies > 0 ? FlowState::kS1 : FlowState::kS0;
  }
  return time + seconds;
}

double Site::LookUp(double time, const Address& host) {
  const Route route{host, resolver_, kUdp, 53, random.LogUniform(0.0005, 0.15)};
  const double size = std::clamp(Around(38, 0.25), 20.0, 110.0);
  const double queries = random.OneOf({1, 1, 1, 2});
  const double end =
      Send(time, route,
           {queries, size, random.Chance(0.98) ? queries : 0, size + random.LogUniform(10, 350)});
  Excuse();
  return end;
}

void Site::BeginAttack(std::string_view class_name, std::string kind) {
  label_ = class_name;
  attack_start_ = flows.size();
  attacks.push_back({.class_name = std::string(class_name), .kind = std::move(kind)});
}

void Site::EndAttack() {
  SimulatedAttack& attack = attacks.back();
  std::set<Address> suspects;
  std::set<Address> targets;
  for (const auto& [flow, label] : std::span(flows).subspan(attack_start_)) {
    if (label != label_) continue;
    attack.start = attack.flows++ == 0 ? flow.start : std::min(attack.start, flow.start);
    suspects.insert(flow.originator.address);
    targets.insert(flow.responder.address);
  }
  attack.suspect = {*suspects.begin(), suspects.size()};
  attack.target = {*targets.begin(), targets.size()};
  label_ = kHarmless;
}

}  // namespace neuropulse::sim
