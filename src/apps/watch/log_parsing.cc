#include "apps/watch/log_parsing.h"

#include <filesystem>
#include <utility>

#include "apps/watch/checked_parser.h"
#include "io/text.h"
#include "sources/logs/log_reader.h"
#include "sources/logs/pairing.h"
#include "sources/zeek_logs.h"

namespace neuropulse {
namespace {

bool IsOfEvents(const FollowedLog& log) {
  return ZeekLogKind(std::filesystem::path(log.path).filename().native()).value_or("conn") !=
         "conn";
}

class LogParsing final : public LineParsing {
 public:
  LogParsing(const ServiceContext& service, const FollowedLog& log, TrafficProcessor& processor)
      : metrics_(service.metrics),
        processor_(processor),
        input_(processor.AddInput()),
        options_{.decimal = service.settings.ParseDecimal()},
        parser_(log.path, {.input = options_, .is_of_events = IsOfEvents(log)}, metrics_),
        pairing_([this](FlowUpdate&& update) { processor_.Add(input_, std::move(update)); }) {
    processor_.SetPairing(input_, pairing_);
  }

  std::string_view kind() const override { return "traffic"; }
  void Start(Store& store) override { history_ = store.LoadHistory(); }

  void StartFile() override {
    filter_.Release(pass_);
    filter_.MarkEnd();
    filter_ = LogFilter(history_);
    parser_.StartFile();
  }

  void Take(std::string_view line, const std::string& file, size_t number) override {
    parser_.Parse(line, take_, [&] { return fmt::format("{}:{}", file, number); });
  }

  // A file that is not looked at may grow, so nothing is judged without it.
  bool WantsLines() override {
    if (processor_.Wants(input_)) return true;
    processor_.SetBacklog(input_, true);
    return false;
  }

  // One-way records are paired before any is judged, as in a file, unless their writer never rests.
  void AfterRead(bool has_more) override {
    constexpr auto kRest = std::chrono::seconds(1);
    const Clock::time_point now = Clock::now();
    if (std::exchange(has_new_flows_, false)) read_at_ = now;
    if (has_more || pairing_.fill() == 0) pairs_until_ = now + 3 * kRest;
    if (!has_more) filter_.Release(pass_);
    if (!has_more && now - read_at_ >= kRest) pairing_.Release();
    has_backlog_ = has_more || (pairing_.fill() > 0 && now < pairs_until_);
    processor_.SetBacklog(input_, has_backlog_);
    has_lines_left_ = has_more;
  }

  void Review(Clock::time_point now) override {
    if (now >= next_second_ && !has_backlog_) {
      next_second_ = now + std::chrono::seconds(1);
      pairing_.Tick();
    }
    parser_.Publish();
    if (history_.skipped > 0 && !filter_.is_skipping())
      metrics_.log().Write(fmt::format("flows that an earlier run has read were skipped: {}",
                                       Count(std::exchange(history_.skipped, 0))));
  }

  void Finish() override {
    if (has_lines_left_) return;
    pairing_.Release();
    processor_.SetBacklog(input_, false);
  }

  bool can_save() const override { return !filter_.holds_any(); }

  // Of the places in a file that is still growing, only the latest is marked.
  void Save(FollowCursor& cursor, Store& store) override {
    cursor.header = parser_.header();
    cursor.is_first_line = parser_.is_first_line();
    cursor.joining = pairing_.Save();
    cursor.unfinished = parser_.unfinished();
    cursor.flows = filter_.count();
    cursor.mark = filter_.mark();
    if (passing_mark_) store.DeleteMark(*passing_mark_);
    store.PutMarks(history_.seen);
    store.PutMarks({filter_.mark()});
  }

  void OnSaved() override {
    passing_mark_ = filter_.mark();
    if (filter_.is_at_mark()) passing_mark_.reset();
    history_.OnSaved();
  }

  void Load(const FollowCursor& cursor) override {
    parser_.Resume(cursor.header, cursor.is_first_line, cursor.unfinished);
    for (const Pairing::Saved& saved : cursor.joining) pairing_.Restore(saved);
    filter_ = LogFilter(history_, cursor.flows, cursor.mark);
  }

  void MarkAsRead(const std::string& path, size_t lines) override {
    filter_ = LogFilter(history_);
    LineReader reader(InputFile(path), LineReader::kSkipLongLines);
    LogReader log(reader, options_);
    for (std::string_view line; reader.number() < lines && reader.Next(line);) {
      if (std::optional<Flow> flow = log.Read(line))
        filter_.Pass({std::move(*flow)}, [](auto&&) {});
    }
    filter_.Release([](auto&&) {});
  }

 private:
  Metrics& metrics_;
  TrafficProcessor& processor_;
  size_t input_;
  Input options_;
  CheckedParser parser_;
  Pairing pairing_;
  ReadHistory history_;
  LogFilter filter_{history_};
  std::optional<uint64_t> passing_mark_;
  UpdateSink pass_ = [this](FlowUpdate&& update) { pairing_.Add(std::move(update)); };
  UpdateSink take_ = [this](FlowUpdate&& update) {
    filter_.Pass(std::move(update), pass_);
    has_new_flows_ = true;
  };
  bool has_new_flows_ = false;
  bool has_backlog_ = false;
  bool has_lines_left_ = false;
  Clock::time_point read_at_;
  Clock::time_point pairs_until_ = Clock::now() + std::chrono::seconds(3);
  Clock::time_point next_second_;
};

}  // namespace

std::shared_ptr<LineParsing> MakeLogParsing(const ServiceContext& service, const FollowedLog& log,
                                            TrafficProcessor& processor) {
  return std::make_shared<LogParsing>(service, log, processor);
}

}  // namespace neuropulse
