#include "apps/watch/log_reading.h"

#include <utility>

#include "base/fail.h"
#include "io/text.h"
#include "sources/logs/log_parser.h"
#include "sources/logs/pairing.h"

namespace neuropulse {
namespace {

class LogReading final : public LineReading {
 public:
  LogReading(const ServiceContext& service, TrafficAnalyst& analyst)
      : service_(service),
        analyst_(analyst),
        input_{.decimal = service.settings.ParseDecimal()},
        parser_(input_),
        pairing_([this](const Flow& flow) { analyst_.AddWhole(*sensor_, flow); }) {}

  std::string_view kind() const override { return "traffic"; }
  void Start() override { sensor_ = &analyst_.Open(service_.settings.sensor); }
  void StartFile() override { is_first_line_ = true; }

  void Take(std::string_view line, const std::string& file, size_t number) override {
    std::optional<Flow> flow;
    try {
      if (std::exchange(is_first_line_, false) && BeginsLog(line)) parser_ = LogParser(input_);
      other_lines_ += Trim(line).starts_with('#') ? 0 : 1;
      flow = parser_.Parse(line);
    } catch (const Error& error) {
      service_.metrics.Drop(Loss::kBadLine, 1,
                            fmt::format("{}:{}: {}", file, number, error.what()));
    }
    if (!flow) return;
    other_lines_ = 0;
    if (parser_.row().format().is_one_way) return pairing_.Add(std::move(*flow));
    analyst_.AddWhole(*sensor_, std::move(*flow));
  }

  void Review(Clock::time_point now) override {
    if (now >= next_second_) {
      next_second_ = now + std::chrono::seconds(1);
      pairing_.Tick();
    }
    // Suricata logs many other events before a flow has ended.
    constexpr size_t kMostOtherEvents = 1000;
    const std::string& path = service_.settings.follow;
    const bool is_suspect = other_lines_ > (parser_.is_json() ? kMostOtherEvents : 1);
    if (const std::string complaint = is_suspect ? parser_.Complaint() : ""; !complaint.empty()) {
      service_.metrics.SetHealthError("the content of " + path, path + ": " + complaint);
    } else if (parser_.has_flows()) {
      service_.metrics.ClearHealthError("the content of " + path);
    }
  }

  void Finish() override { pairing_.Flush(); }

  void Save(Saver& saver) override {
    saver(parser_.header(), is_first_line_, pairing_.Records(), sensor_->context, sensor_->tracker);
  }

  void Load(Loader& loader) override {
    std::string header;
    std::vector<Flow> unpaired;
    loader(header, is_first_line_, unpaired, sensor_->context, sensor_->tracker);
    parser_.Parse(header);
    for (Flow& record : unpaired) pairing_.Add(std::move(record));
  }

 private:
  // A file that was truncated under its writer has no header, and goes on with the one before.
  bool BeginsLog(std::string_view line) const {
    if (line.starts_with('#') || line.starts_with('{')) return true;
    LogParser fresh(input_);
    fresh.Parse(line);
    return !fresh.header().empty();
  }

  ServiceContext service_;
  TrafficAnalyst& analyst_;
  Sensor* sensor_ = nullptr;
  Input input_;
  LogParser parser_;
  Pairing pairing_;
  bool is_first_line_ = false;
  size_t other_lines_ = 0;  // Since the last flow.
  Clock::time_point next_second_;
};

}  // namespace

std::shared_ptr<LineReading> MakeLogReading(const ServiceContext& service,
                                            TrafficAnalyst& analyst) {
  return std::make_shared<LogReading>(service, analyst);
}

}  // namespace neuropulse
