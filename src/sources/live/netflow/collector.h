#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <tuple>

#include "decode/packet.h"
#include "sources/live/netflow/sequences.h"
#include "sources/live/netflow/templates.h"
#include "telemetry/metrics.h"

namespace neuropulse::netflow {

struct Exporter {
  Address address;
  uint16_t port = 0;
};

// Turns datagrams of NetFlow 5, NetFlow 9 and IPFIX into one-way records, as Pairing takes them.
class Collector {
 public:
  // `sampling_rate` is for exporters that announce none. What cannot be read goes in the metrics.
  Collector(double sampling_rate, std::function<void(Flow&&)> sink, Metrics& metrics);

  void Add(const Exporter& from, std::span<const uint8_t> datagram);
  // Once a second, and twice at the end.
  void Tick() { sequences_.Tick(); }

  double fill() const { return static_cast<double>(templates_.size()) / Templates::kMost; }

 private:
  struct Message {
    Exporter from;
    uint16_t version;
    uint32_t domain = 0;
    Circumstances circumstances = {};
    MessageCounts counts = {};

    TemplateKey KeyOf(uint16_t id) const { return {from.address, version, domain, id, from.port}; }
  };

  // What options records have announced.
  enum class Topic : uint8_t { kBootTime, kRate, kRateOfSampler };
  using OptionKey =
      std::tuple<Address, Topic, uint64_t, uint32_t>;  // With the sampler and the domain.

  struct Announced {
    double value = 0;
    Microseconds at{};
  };

  void ReadMessage(Message message, Bytes& bytes);
  void ReadContent(Message& message, Bytes& bytes);
  void ReadVersion5(Message& message, Bytes& bytes);
  void ReadSets(Message& message, Bytes bytes);
  void ReadTemplates(const Message& message, bool is_options, Bytes bytes);
  void TakeOptions(const Message& message, const Record& record);
  void TakeRecord(const Message& message, const Record& record);
  std::optional<double> Option(const Message& message, Topic topic, uint64_t sampler = 0) const;

  double sampling_rate_;
  std::function<void(Flow&&)> sink_;
  Metrics& metrics_;
  Templates templates_;
  Sequences sequences_{metrics_};
  std::map<OptionKey, Announced> options_;
};

}  // namespace neuropulse::netflow
