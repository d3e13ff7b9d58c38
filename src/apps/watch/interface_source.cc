#include "apps/watch/interface_source.h"

#include <pcap/pcap.h>

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "apps/watch/all_interfaces.h"
#include "base/fail.h"
#include "decode/decoder.h"
#include "io/posix.h"
#include "sources/capture.h"

namespace neuropulse {
namespace {

// The kernel's ring is the only queue, so its size bounds the delay.
constexpr int kRingBytes = 64 << 20;
// Of each packet. It holds a tunnel's headers, and a whole TLS hello that the driver has merged.
constexpr int kKeptBytes = 512 + 4096;
constexpr std::chrono::milliseconds kRingDelay(100);

class InterfaceSource final : public Source {
 public:
  InterfaceSource(const ServiceContext& service, TrafficProcessor& processor)
      : service_(service),
        name_(service.settings.interface),
        processor_(processor),
        input_(processor.AddInput()),
        meter_([this](FlowUpdate&& update) { processor_.Add(input_, std::move(update)); }) {
    Activate();
    link_type_ = pcap_datalink(capture_.get());
    if (FirstLayer(link_type_) == Layer::kUnreadLink)
      Fail("{}: {}", name_, UnreadLinkText(link_type_));
    if (name_ == "any") all_.emplace(pcap_fileno(capture_.get()), service_.metrics);
    SetFilter();
    meter_.UpdateEarly([this](const Flow& flow) { processor_.flow_log().Add(flow); });
  }

  Store::Source identity() const override {
    return service_.state.Identify({.name = "interface " + name_, .is_of_site = true});
  }
  std::string Start(Store& /*store*/) override { return "the interface " + name_; }

  bool Read() override {
    constexpr size_t kMostAtOnce = 8192;
    for (size_t i = 0; i < kMostAtOnce; ++i) {
      pcap_pkthdr* header = nullptr;
      const uint8_t* data = nullptr;
      const int status = pcap_next_ex(capture_.get(), &header, &data);
      if (status < 0) Fail("{}: cannot capture: {}", name_, pcap_geterr(capture_.get()));
      if (status == 0) {
        // On a silent link, time goes on. Some packets may not have left the kernel yet.
        read_up_to_ = TimeOfDay();
        meter_.SetClock(read_up_to_ - 3 * kRingDelay);
        processor_.AdvanceClock(read_up_to_);
        return false;
      }
      read_up_to_ = std::chrono::seconds(header->ts.tv_sec) + Microseconds(header->ts.tv_usec);
      MeterFrame({read_up_to_, {data, header->caplen}, header->len, link_type_}, decoder_, meter_);
    }
    return true;
  }

  void Tick(Clock::time_point now) override {
    Metrics& metrics = service_.metrics;
    if (pcap_stat counts{}; pcap_stats(capture_.get(), &counts) == 0) {
      metrics.Drop(Loss::kCaptureBuffer, counts.ps_drop - counted_drops_.ps_drop);
      // An interface's counters start again when its driver is reset.
      if (counts.ps_ifdrop > counted_drops_.ps_ifdrop)
        metrics.Drop(Loss::kInterfaceDrop, counts.ps_ifdrop - counted_drops_.ps_ifdrop);
      counted_drops_ = counts;
    }
    if (all_) all_->Tick(now);
    CheckHealth();
    const Decoder::Counts& frames = decoder_.counts();
    metrics.DropUpTo(Loss::kBadPacket, frames.faults());
    metrics.DropUpTo(Loss::kFlowEndedEarly, meter_.ended_early());
    Status& status = metrics.status();
    status.inputs += frames.frames() - std::exchange(counted_frames_, frames.frames());
    status.duplicate_packets = std::max<uint64_t>(
        status.duplicate_packets, meter_.duplicates() + meter_.copies_on_other_segments());
    status.fill["flows"] = static_cast<double>(meter_.open()) / Meter::kDefaultCapacity;
    status.lag_seconds = std::max(status.lag_seconds,
                                  std::chrono::duration<double>(TimeOfDay() - read_up_to_).count());
  }

  int descriptor() const override { return pcap_get_selectable_fd(capture_.get()); }
  void Finish() override { meter_.Flush(); }

 private:
  void CheckHealth() {
    constexpr size_t kFewestFrames = 100;
    const Decoder::Counts recent = decoder_.counts().Since(checked_);
    if (recent.frames() < kFewestFrames) return;
    checked_ = decoder_.counts();
    const std::string why = WhyUnusable(recent, link_type_);
    if (why.empty()) return service_.metrics.ClearHealthError(name_);
    service_.metrics.SetHealthError(name_, fmt::format("{}: lately, {}", name_, why));
  }

  void Activate() {
    std::array<char, PCAP_ERRBUF_SIZE> error{};
    capture_.reset(pcap_create(name_.c_str(), error.data()));
    if (!capture_) Fail("{}: cannot capture: {}", name_, error.data());
    pcap_t* capture = capture_.get();
    pcap_set_snaplen(capture, kKeptBytes);
    pcap_set_promisc(capture, 1);
    pcap_set_timeout(capture, kRingDelay.count());
    pcap_set_buffer_size(capture, kRingBytes);
    const int status = pcap_activate(capture);
    if (status == PCAP_ERROR_PERM_DENIED)
      Fail("{}: capturing needs root, or the capability CAP_NET_RAW", name_);
    if (status < 0)
      Fail("{}: cannot capture: {}", name_,
           status == PCAP_ERROR ? pcap_geterr(capture) : pcap_statustostr(status));
    if (pcap_setnonblock(capture, 1, error.data()) != 0)
      Fail("{}: cannot capture: {}", name_, error.data());
  }

  void SetFilter() {
    const WatchSettings& settings = service_.settings;
    // An empty filter is set too, since it is what makes the kernel cut packets short.
    bpf_program program{};
    const bool is_set = pcap_compile(capture_.get(), &program, settings.filter.c_str(), 1,
                                     PCAP_NETMASK_UNKNOWN) == 0 &&
                        pcap_setfilter(capture_.get(), &program) == 0;
    pcap_freecode(&program);
    if (!is_set) Fail("{}: {}", settings.Where("filter"), pcap_geterr(capture_.get()));
  }

  ServiceContext service_;
  std::string name_;
  TrafficProcessor& processor_;
  size_t input_;
  std::unique_ptr<pcap_t, decltype(&pcap_close)> capture_{nullptr, pcap_close};
  uint32_t link_type_ = 0;
  std::optional<AllInterfaces> all_;
  Fragments fragments_;
  Decoder decoder_{fragments_};
  Meter meter_;
  Microseconds read_up_to_ = TimeOfDay();
  size_t counted_frames_ = 0;
  pcap_stat counted_drops_{};
  Decoder::Counts checked_;
};

}  // namespace

std::unique_ptr<Source> OpenInterface(const ServiceContext& service, TrafficProcessor& processor) {
  return std::make_unique<InterfaceSource>(service, processor);
}

}  // namespace neuropulse
