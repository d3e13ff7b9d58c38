#include "apps/watch/netflow_source.h"

#include <utility>

#include "pipeline/reorder_buffer.h"
#include "sources/live/netflow/receiver.h"
#include "sources/logs/pairing.h"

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
  NetflowSource(const ServiceContext& service, TrafficAnalyst& analyst)
      : service_(service),
        analyst_(analyst),
        sorter_([this](FlowUpdate&& update) { analyst_.Add(*sensor_, std::move(update)); }),
        pairing_([this](const Flow& flow) {
          service_.outbox.AddFlow(flow);
          Spread({flow}, [&](FlowUpdate&& update) { sorter_.Add(std::move(update)); });
        }),
        collector_(
            static_cast<double>(service.settings.sampling),
            [this](Flow&& record) { pairing_.Add(std::move(record)); }, service.metrics),
        receiver_(Endpoint::Parse(service.settings.netflow, service.settings.Where("netflow")),
                  AllowedExporters(service.settings), service.settings.Where("netflow")) {}

  std::string Start() override {
    sensor_ = &analyst_.Open(service_.settings.sensor);
    receiver_.Start();
    return "NetFlow and IPFIX on " +
           EndpointText(receiver_.endpoint().address(), receiver_.endpoint().port());
  }

  bool Read(std::chrono::milliseconds wait) override {
    constexpr size_t kMostBytesAtOnce = 1 << 18;
    for (size_t bytes = 0; bytes < kMostBytesAtOnce; wait = {}) {
      const std::optional<netflow::Datagram> datagram = receiver_.Next(wait);
      if (!datagram) return false;
      ++service_.metrics.status().inputs;
      collector_.Add(datagram->from, datagram->bytes);
      bytes += datagram->bytes.size() + sizeof *datagram;
    }
    return true;
  }

  void Tick(Clock::time_point now) override {
    if (now >= next_second_) {
      next_second_ = std::max(next_second_ + std::chrono::seconds(1), now);
      pairing_.Tick();
      sorter_.Flush();
    }
    receiver_.Publish(service_.metrics, now);
    service_.metrics.status().fill["templates"] = collector_.fill();
    service_.metrics.status().fill["unpaired"] = pairing_.fill();
  }

  void Finish() override {
    pairing_.Flush();
    sorter_.Flush();
  }

 private:
  ServiceContext service_;
  TrafficAnalyst& analyst_;
  Sensor* sensor_ = nullptr;
  ReorderBuffer sorter_;
  Pairing pairing_;
  netflow::Collector collector_;
  netflow::Receiver receiver_;
  Clock::time_point next_second_;
};

}  // namespace

std::unique_ptr<Source> OpenNetflow(const ServiceContext& service, TrafficAnalyst& analyst) {
  return std::make_unique<NetflowSource>(service, analyst);
}

}  // namespace neuropulse
