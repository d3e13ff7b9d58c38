#include "apps/watch/netflow_source.h"

#include <utility>

#include "sources/live/netflow/receiver.h"
#include "sources/logs/pairing.h"
#include "telemetry/content_check.h"

namespace neuropulse {
namespace {

std::vector<Subnet> AllowedExporters(const WatchSettings& settings) {
  const std::vector<std::string> private_ones = {"127.0.0.0/8",    "10.0.0.0/8", "172.16.0.0/12",
                                                 "192.168.0.0/16", "::1",        "fc00::/7",
                                                 "fe80::/10"};
  std::vector<Subnet> subnets;
  for (const std::string& text : settings.exporter.empty() ? private_ones : settings.exporter)
    subnets.push_back(Subnet::Parse(text, settings.Where("exporter")));
  return subnets;
}

// An exporter sends flows in the order of its cache, so each second's are put in order of time.
class NetflowSource final : public Source {
 public:
  NetflowSource(const ServiceContext& service, TrafficProcessor& processor)
      : service_(service),
        processor_(processor),
        input_(processor.AddInput(std::chrono::seconds(1))),
        pairing_([this](FlowUpdate&& update) { processor_.Add(input_, std::move(update)); }),
        collector_(
            static_cast<double>(service.settings.sampling),
            [this](Flow&& record) {
              check_.AddUsable();
              pairing_.Add({.flow = std::move(record), .origin = Origin::kOneWay});
            },
            service.metrics),
        receiver_(Endpoint::Parse(service.settings.netflow, service.settings.Where("netflow")),
                  AllowedExporters(service.settings), service.settings.Where("netflow")) {
    processor_.SetPairing(input_, pairing_);
  }

  Store::Source identity() const override {
    return service_.state.Identify(
        {.name = "netflow " + service_.settings.netflow, .is_of_site = true});
  }

  std::string Start(Store& /*store*/) override {
    receiver_.Start();
    return "NetFlow and IPFIX on " +
           EndpointText(receiver_.endpoint().address(), receiver_.endpoint().port());
  }

  bool Read() override {
    constexpr size_t kMostBytesAtOnce = 1 << 18;
    for (size_t bytes = 0; bytes < kMostBytesAtOnce;) {
      const std::optional<netflow::Datagram> datagram = receiver_.Next();
      if (!datagram) return false;
      ++service_.metrics.status().inputs;
      check_.AddUnusable("its datagrams are bad, or their templates have not come");
      collector_.Add(datagram->from, datagram->bytes);
      bytes += datagram->bytes.size() + sizeof *datagram;
    }
    return true;
  }

  void Tick(Clock::time_point now) override {
    if (now >= next_second_) {
      next_second_ = std::max(next_second_ + std::chrono::seconds(1), now);
      pairing_.Tick();
      collector_.Tick();
    }
    check_.Publish(service_.metrics);
    receiver_.Publish(service_.metrics, now);
    service_.metrics.status().fill["templates"] = collector_.fill();
    service_.metrics.status().fill["unpaired"] = pairing_.fill();
  }

  void Finish() override {
    pairing_.Release();
    collector_.Tick();
    collector_.Tick();
  }

 private:
  ServiceContext service_;
  TrafficProcessor& processor_;
  size_t input_;
  // Routers send their templates only now and then.
  ContentCheck check_{"NetFlow", 1000, 1000};
  Pairing pairing_;
  netflow::Collector collector_;
  netflow::Receiver receiver_;
  Clock::time_point next_second_;
};

}  // namespace

std::unique_ptr<Source> OpenNetflow(const ServiceContext& service, TrafficProcessor& processor) {
  return std::make_unique<NetflowSource>(service, processor);
}

}  // namespace neuropulse
