#include "sources/live/netflow/collector.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/fail.h"

namespace neuropulse::netflow {
namespace {

constexpr uint16_t kIpfix = 10;
constexpr uint16_t kFirstDataSet = 256;

// The next `count` bytes. Throws Error if there are fewer.
Bytes Take(Bytes& bytes, size_t count, std::string_view what) {
  if (!bytes.Has(count)) Fail("{} is cut short", what);
  const Bytes taken(bytes.captured().first(count), count);
  bytes.Skip(count);
  return taken;
}

bool IsZeros(const Bytes& bytes) {
  return std::ranges::all_of(bytes.captured(), [](uint8_t byte) { return byte == 0; });
}

Specifier TakeSpecifier(Bytes& bytes, uint16_t version) {
  constexpr uint16_t kEnterpriseBit = 0x8000;
  const Bytes field = Take(bytes, 4, "a template");
  if (version != kIpfix || (field.U16(0) & kEnterpriseBit) == 0)
    return {{field.U16(0)}, field.U16(2)};
  return {
      {static_cast<uint16_t>(field.U16(0) - kEnterpriseBit), Take(bytes, 4, "a template").U32(0)},
      field.U16(2)};
}

}  // namespace

Collector::Collector(double sampling_rate, std::function<void(Flow&&)> sink, Metrics& metrics)
    : sampling_rate_(sampling_rate), sink_(std::move(sink)), metrics_(metrics) {}

void Collector::Add(const Exporter& from, std::span<const uint8_t> datagram) {
  Bytes bytes(datagram, datagram.size());
  try {
    if (!bytes.Has(2)) Fail("the datagram has no header");
    ReadMessage({from, bytes.U16(0)}, bytes);
    while (bytes.Has(2) && bytes.U16(0) == kIpfix) ReadMessage({from, kIpfix}, bytes);
  } catch (const Error& error) {
    metrics_.Drop(Loss::kBadDatagram, 1, from.address.ToString() + ": " + error.what());
  }
  metrics_.DropUpTo(Loss::kTemplateEvicted, templates_.evicted());
}

// A bad message leaves a gap in the sequence, as a lost one does.
void Collector::ReadMessage(Message message, Bytes& bytes) {
  ReadContent(message, bytes);
  sequences_.Add({message.from.address, message.from.port, message.version, message.domain},
                 message.counts);
}

void Collector::ReadContent(Message& message, Bytes& bytes) {
  Circumstances& around = message.circumstances;
  around.sampling_rate = sampling_rate_;
  if (message.version == 5) return ReadVersion5(message, bytes);
  if (message.version == 9) {
    const Bytes header = Take(bytes, 20, "the header");
    around.uptime = header.U32(4);
    around.exported = std::chrono::seconds(header.U32(8));
    message.counts.sequence = header.U32(12);
    message.domain = header.U32(16);
    return ReadSets(message, std::exchange(bytes, {}));
  }
  if (message.version == 0 && bytes.Has(4) && bytes.U16(2) == 5)
    Fail("it is sFlow, which is not read");
  if (message.version != kIpfix)
    Fail("its version is {}, and not 5, 9 or IPFIX's 10", message.version);
  const Bytes header = Take(bytes, 16, "the header");
  if (header.U16(2) < header.length()) Fail("the message claims to have {} bytes", header.U16(2));
  around.exported = std::chrono::seconds(header.U32(4));
  around.is_ipfix = true;
  message.counts.sequence = header.U32(8);
  message.domain = header.U32(12);
  ReadSets(message, Take(bytes, header.U16(2) - header.length(), "the message"));
}

void Collector::ReadVersion5(Message& message, Bytes& bytes) {
  constexpr uint16_t kIntervalBits = 0x3FFF;
  const Bytes header = Take(bytes, 24, "the header");
  message.circumstances.uptime = header.U32(4);
  message.circumstances.exported =
      std::chrono::seconds(header.U32(8)) + Microseconds(header.U32(12) / 1000);
  message.counts = {.sequence = header.U32(16), .records = header.U16(2)};
  message.domain = header.U16(20);
  for (size_t i = 0; i < header.U16(2); ++i) {
    const Bytes row = Take(bytes, 48, "a record");
    Record record;
    record.has.set(kSource4).set(kTarget4);
    std::copy_n(row.At(0), 4, record.values.four[0].begin());
    std::copy_n(row.At(4), 4, record.values.four[1].begin());
    record.Set(kPackets, row.U32(16));
    record.Set(kBytes, row.U32(20));
    record.Set(kStartUptime, row.U32(24));
    record.Set(kEndUptime, row.U32(28));
    record.Set(kSourcePort, row.U16(32));
    record.Set(kTargetPort, row.U16(34));
    record.Set(kFlags, row.U8(37));
    record.Set(kProtocol, row.U8(38));
    record.Set(kSamplingInterval, header.U16(22) & kIntervalBits);
    TakeRecord(message, record);
  }
}

void Collector::ReadSets(Message& message, Bytes bytes) {
  const uint16_t template_set = message.version == kIpfix ? 2 : 0;
  const Templates::RecordSink take = [&](const Record& record, bool is_options) {
    ++message.counts.records;
    message.counts.options += is_options ? 1 : 0;
    is_options ? TakeOptions(message, record) : TakeRecord(message, record);
  };
  while (!IsZeros(bytes)) {  // Some exporters pad their datagrams.
    const Bytes header = Take(bytes, 4, "a set");
    const uint16_t id = header.U16(0);
    if (header.U16(2) < header.length()) Fail("a set claims to have {} bytes", header.U16(2));
    const Bytes body = Take(bytes, header.U16(2) - header.length(), "a set");
    if (id == template_set || id == template_set + 1) {
      ReadTemplates(message, id != template_set, body);
    } else if (id >= kFirstDataSet &&
               !templates_.Decode(message.KeyOf(id), body.captured(), take)) {
      message.counts.is_whole = false;
      metrics_.Drop(
          Loss::kNoTemplate, 1,
          fmt::format("{} has not yet sent template {}", message.from.address.ToString(), id));
    }
  }
}

void Collector::ReadTemplates(const Message& message, bool is_options, Bytes bytes) {
  while (bytes.Has(4) && !IsZeros(bytes)) {
    const Bytes header = Take(bytes, 4, "a template");
    size_t count = header.U16(2);
    size_t scopes = 0;
    if (is_options && message.version != kIpfix) {
      // Here both counts are in bytes, and the scopes have a numbering of their own.
      scopes = count / 4;
      count = scopes + Take(bytes, 2, "a template").U16(0) / 4;
    } else if (is_options && count > 0) {
      Take(bytes, 2, "a template");
    }
    if (count == 0) continue;  // A withdrawal, which RFC 7011 says to ignore over UDP.
    std::vector<Specifier> fields;
    while (fields.size() < count) fields.push_back(TakeSpecifier(bytes, message.version));
    for (size_t i = 0; i < scopes; ++i) fields[i].element = {};
    if (header.U16(0) < kFirstDataSet) Fail("a template has the id {}", header.U16(0));
    templates_.Add(message.KeyOf(header.U16(0)), std::move(fields), is_options);
  }
}

void Collector::TakeOptions(const Message& message, const Record& record) {
  constexpr size_t kMostOptions = 16'384;
  const auto keep = [&](Topic topic, uint64_t sampler, double value) {
    const OptionKey key = {message.from.address, topic, sampler, message.domain};
    if (options_.size() == kMostOptions && !options_.contains(key)) {
      // Exporters repeat their options. A neighbour is most likely of the one that sends too many.
      const auto next = options_.lower_bound(key);
      options_.erase(next != options_.begin() ? std::prev(next) : next);
    }
    return std::exchange(options_[key], {value, message.circumstances.exported}).value != value;
  };
  if (record[kBootMilliseconds] != 0)
    keep(Topic::kBootTime, 0, static_cast<double>(record[kBootMilliseconds]));
  const std::optional<double> rate = record.SamplingRate();
  if (!rate) return;
  bool is_new = keep(Topic::kRate, 0, *rate);
  if (const std::optional<uint64_t> sampler = record.Sampler())
    is_new = keep(Topic::kRateOfSampler, *sampler, *rate);
  if (is_new && *rate > 1)
    metrics_.log().WriteSeldom("sampling", fmt::format("{} samples 1 packet in {:g}",
                                                       message.from.address.ToString(), *rate));
}

// A router may send its options from another domain than its line cards' records.
std::optional<double> Collector::Option(const Message& message, Topic topic,
                                        uint64_t sampler) const {
  const Address& exporter = message.from.address;
  auto found = options_.find({exporter, topic, sampler, message.domain});
  if (found == options_.end()) found = options_.lower_bound({exporter, topic, sampler, 0});
  if (found == options_.end() || found->first > OptionKey{exporter, topic, sampler, UINT32_MAX})
    return std::nullopt;
  // Nothing says that sampling was turned off, except that its announcements stop.
  const bool is_stale = topic != Topic::kBootTime &&
                        message.circumstances.exported - found->second.at > std::chrono::hours(24);
  return is_stale ? std::nullopt : std::optional(found->second.value);
}

void Collector::TakeRecord(const Message& message, const Record& record) {
  Circumstances around = message.circumstances;
  std::optional<double> rate = record.SamplingRate();
  if (!rate && message.version != 5) {
    // The sampler 0 means that there is none.
    const std::optional<uint64_t> sampler = record.Sampler();
    rate = sampler ? Option(message, Topic::kRateOfSampler, *sampler) : std::nullopt;
    if (!rate && sampler != 0) rate = Option(message, Topic::kRate);
  }
  around.sampling_rate = rate.value_or(around.sampling_rate);
  if (!around.uptime) {
    const std::optional<double> boot = record[kBootMilliseconds] != 0
                                           ? static_cast<double>(record[kBootMilliseconds])
                                           : Option(message, Topic::kBootTime);
    if (boot)
      around.uptime = static_cast<uint32_t>(around.exported.count() / 1000 -
                                            std::llround(std::min(*boot, 1e15)));
  }
  if (std::optional<Flow> flow = ToFlow(record, around)) return sink_(std::move(*flow));
  metrics_.Drop(Loss::kNotAFlow, 1,
                message.from.address.ToString() + (record.has[kSource4] || record.has[kSource6]
                                                       ? " sent one that counts no traffic"
                                                       : " sent one without IP addresses"));
}

}  // namespace neuropulse::netflow
