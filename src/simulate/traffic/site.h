// One simulated network for a stretch of time, and the kinds of flow that its actors can make.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/random.h"
#include "net/protocols.h"
#include "simulate/simulate.h"

namespace neuropulse::sim {

struct LabelledFlow {
  Flow flow;
  std::string_view label;  // A literal.
};

struct Route {
  Address from;
  Address to;
  uint8_t protocol = kTcp;
  uint16_t port = 0;       // For ICMP, the type.
  double rtt = 0.001;      // Seconds.
  uint16_t from_port = 0;  // 0 is a new one for each flow.

  Route To(uint8_t new_protocol, uint16_t new_port) const {
    return {from, to, new_protocol, new_port, rtt};
  }
};

// What a TCP connection carries.
struct Talk {
  double sent = 0;  // Payload bytes.
  double received = 0;
  double turns = 1;    // Of request and reply.
  double seconds = 0;  // Beyond the round trips.
};

// Packets that need no connection. Sizes are of the payload.
struct Burst {
  double packets = 1;
  double size = 0;
  double replies = 0;
  double reply_size = 0;
  double seconds = 0;
};

// How a TCP packet without data fares.
enum class Answer : uint8_t { kSilence, kReset, kHalfOpen, kOpenThenReset };

class Site {
 public:
  // Times are seconds from `start`.
  Site(uint64_t seed, Microseconds start, double seconds);

  // Takes real traffic for the site's own, with its times multiplied by `stretch`. Its busiest
  // hosts are then drawn most often.
  void Adopt(const std::vector<Flow>& background, double stretch);

  double seconds() const { return seconds_; }
  Microseconds TimeOf(double time) const;
  const Address& resolver() const { return resolver_; }
  const std::vector<Address>& hosts() const { return hosts_; }

  Address Insider() { return random.OneOf(hosts_); }
  Address QuietInsider();
  Address Outsider();
  static bool IsOutsider(const Address& address);
  static Address Named(std::string_view address);
  // The address `count` places on.
  static Address Along(Address first, uint64_t count);

  Route Lan(const Address& from, const Address& to, uint8_t protocol, uint16_t port);
  Route Wan(const Address& from, const Address& to, uint8_t protocol, uint16_t port);
  Route LanOrWan(const Address& from, double share_of_lan, uint8_t protocol, uint16_t port);

  bool Outlasts(const Flow& flow) const;
  // When something may start.
  double Moment();
  // How many events of this gap fit after `time`, within limits.
  size_t Fitting(double time, double gap, double most) const;
  uint16_t HighPort() { return static_cast<uint16_t>(1024 + random.Below(64512)); }
  // `value` times a log-normal factor.
  double Around(double value, double sigma) { return value * std::exp(random.Normal(0, sigma)); }
  size_t Count(double low, double high) {
    return static_cast<size_t>(random.LogUniform(low, high + 1));
  }

  // Each of these adds a flow, and returns the time of its end.
  double Connect(double time, const Route& route, const Talk& talk);
  // `flag` is the letter of the packet in Zeek's history, or 0 for one with no flags.
  double Knock(double time, const Route& route, Answer answer, double tries = 1, char flag = 'S');
  double Send(double time, const Route& route, const Burst& burst, char flag = 'S');
  double LookUp(double time, const Address& host);

  // The flows from here to EndAttack are labelled with the class.
  void BeginAttack(std::string_view class_name, std::string kind);
  void EndAttack();
  // What was added after a mark can be taken back.
  struct Mark {
    size_t flows;
    size_t attacks;
  };
  Mark mark() const { return {flows.size(), attacks.size()}; }
  void Undo(const Mark& mark) {
    flows.resize(mark.flows);
    attacks.resize(mark.attacks);
  }

  // Gives the TCP flow that was just added these numbers of packets.
  void Repack(double sent, double received);
  // Makes the flow that was just added harmless, also during an attack.
  void Excuse() { flows.back().label = kHarmless; }

  static constexpr std::string_view kHarmless = "benign";

  Random random;
  std::vector<LabelledFlow> flows;
  std::vector<SimulatedAttack> attacks;

 private:
  Flow& Open(double time, const Route& route, double seconds);
  static void Fill(FlowEnd& end, double packets, double payload, double header);

  Microseconds start_;
  double seconds_;
  Address first_inside_;
  Address resolver_;
  std::vector<Address> hosts_;
  std::vector<double> moments_;  // Of the real flows, if there are any.
  double tcp_header_;
  double segment_;

  uint16_t next_port_ = 0;
  std::string_view label_ = kHarmless;
  size_t attack_start_ = 0;
};

}  // namespace neuropulse::sim
