#include <fmt/ranges.h>

#include <algorithm>
#include <cstring>
#include <exception>
#include <span>

#include "apps/watch/kafka/client.h"
#include "apps/watch/kafka/kafka.h"
#include "apps/watch/kafka/partition.h"
#include "base/fail.h"
#include "io/line_reader.h"
#include "io/posix.h"
#include "io/text.h"
#include "sources/logs/line_parser.h"
#include "telemetry/content_check.h"

namespace neuropulse {
namespace kafka {
namespace {

constexpr int kPatienceMs = 3000;

class Consumer final : public Source, private Client {
 public:
  Consumer(const ServiceContext& service, TrafficProcessor& processor)
      : Client(service.settings.kafka, service.settings.Where("kafka"), service.settings,
               {{"auto.offset.reset", "earliest"},
                {"session.timeout.ms", "10000"},
                {"heartbeat.interval.ms", "1000"},
                {"topic.metadata.refresh.interval.ms", "10000"}},
               {{"group.id", service.settings.group.c_str()},
                {"enable.auto.commit", "false"},
                {"partition.assignment.strategy", "cooperative-sticky"}},
               service.metrics),
        service_(service),
        processor_(processor) {
    if (service.settings.group.empty())
      Fail("{}: the group needs a name", service.settings.Where("group"));
    rd_kafka_conf_set_rebalance_cb(conf(), [](rd_kafka_t* /*handle*/, rd_kafka_resp_err_t kind,
                                              rd_kafka_topic_partition_list_t* list, void* opaque) {
      static_cast<Consumer*>(static_cast<Client*>(opaque))->Rebalance(kind, *list);
    });
  }
  Consumer(const Consumer&) = delete;
  Consumer& operator=(const Consumer&) = delete;

  // Leaving the group lets the others take over at once.
  ~Consumer() override {
    if (get() != nullptr) {
      is_closing_ = true;
      const Queue queue(rd_kafka_queue_get_consumer(get()));
      rd_kafka_error_destroy(rd_kafka_consumer_close_queue(get(), queue.get()));
      const Clock::time_point deadline = Clock::now() + std::chrono::milliseconds(kPatienceMs);
      while (rd_kafka_consumer_closed(get()) == 0 && Clock::now() < deadline)
        Received(rd_kafka_consumer_poll(get(), 20)).reset();
    }
    answers_.reset();
    // librdkafka 2.0 aborts if it is destroyed between joining a group and the first assignment.
    was_assigned_ ? Stop() : Abandon();
  }

  Store::Source identity() const override {
    return service_.state.Identify(
        {fmt::format("{} in the group {}", url(), service_.settings.group)});
  }

  std::string Start(Store& /*store*/) override {
    Client::Start(RD_KAFKA_CONSUMER);
    rd_kafka_poll_set_consumer(get());
    answers_.reset(rd_kafka_queue_new(get()));
    const Partitions topics = ListOf(RD_KAFKA_PARTITION_UA);
    if (const rd_kafka_resp_err_t error = rd_kafka_subscribe(get(), topics.get()))
      Fail("{}: {}", url(), rd_kafka_err2str(error));
    return fmt::format("{} in the group {}", url(), service_.settings.group);
  }

  bool Read() override {
    constexpr size_t kMostBytesAtOnce = 1 << 20;
    for (size_t bytes = 0; bytes < kMostBytesAtOnce;) {
      const Received message(rd_kafka_consumer_poll(get(), 0));
      if (failure_) std::rethrow_exception(failure_);
      if (!message) {
        written_at_.reset();
        return false;
      }
      bytes += message->len + sizeof *message;
      if (message->err == RD_KAFKA_RESP_ERR_NO_ERROR) {
        Take(*message);
      } else if (message->err == RD_KAFKA_RESP_ERR__FATAL) {
        Fail("{}: {}", url(), rd_kafka_err2str(rd_kafka_fatal_error(get(), nullptr, 0)));
      } else {
        Complain(kReading, rd_kafka_err2str(message->err));
      }
    }
    return true;
  }

  void Tick(Clock::time_point /*now*/) override {
    Metrics& metrics = service_.metrics;
    Recovers() ? metrics.ClearHealthError(url())
               : metrics.SetHealthError(
                     url(), fmt::format("{}: {}; it is tried again", url(), health_error()));
    while (TakeAnswer(0)) {
    }
    Status& status = metrics.status();
    for (const auto& [number, partition] : partitions_) {
      int64_t low = 0;
      int64_t high = 0;
      rd_kafka_get_watermark_offsets(get(), topic().c_str(), number, &low, &high);
      if (partition.next() >= 0) status.backlog += std::max<int64_t>(high - partition.next(), 0);
    }
    check_.Publish(metrics);
    if (!written_at_) return;
    status.lag_seconds = std::max(
        status.lag_seconds, std::chrono::duration<double>(TimeOfDay() - *written_at_).count());
  }

  bool can_resume() const override { return true; }

  // An incident's first report is held for a moment. So what is committed is where each partition
  // was a longer while ago.
  void Acknowledge(Clock::time_point now, bool is_last) override {
    if (!service_.outbox.is_empty() || processor_.flow_log().is_writing()) return;
    if (is_last) return CommitAll();
    if (now - noted_at_ < Pacing::kHold + std::chrono::seconds(1)) return;
    Send(noted_);
    noted_ = Progress();
    noted_at_ = now;
  }

 private:
  using Commits = std::map<int32_t, Commit>;

  // What may have a health error, besides the brokers.
  static constexpr const char* kReading = "reading from Kafka";
  static constexpr const char* kCommitting = "committing to Kafka";

  void Complain(const char* what, std::string_view cause) {
    service_.metrics.SetHealthError(what, fmt::format("{}: {}", url(), cause));
  }

  bool FindEarliest(int32_t number, int64_t& earliest) const {
    int64_t end = 0;
    return rd_kafka_query_watermark_offsets(get(), topic().c_str(), number, &earliest, &end,
                                            kPatienceMs) == RD_KAFKA_RESP_ERR_NO_ERROR;
  }

  // Transactions leave small gaps too.
  void CountGap(const Partition& partition, const rd_kafka_message_t& message) {
    constexpr int64_t kSmallGap = 8;
    int64_t earliest = 0;
    if (partition.next() < 0 || partition.is_rebuilding() ||
        message.offset - partition.next() <= kSmallGap)
      return;
    if (FindEarliest(message.partition, earliest) && earliest > partition.next())
      service_.metrics.Drop(Loss::kExpired, std::min(earliest, message.offset) - partition.next());
  }

  Partitions ListOf(int32_t number) const {
    Partitions list(rd_kafka_topic_partition_list_new(1));
    rd_kafka_topic_partition_list_add(list.get(), topic().c_str(), number);
    return list;
  }

  void Take(const rd_kafka_message_t& message) {
    constexpr size_t kLongestKey = 256;
    ClearHealthError();
    if (!service_.metrics.status().health_errors.empty())
      service_.metrics.ClearHealthError(kReading);
    Partition& partition =
        partitions_.try_emplace(message.partition, processor_, service_.metrics).first->second;
    if (!partition.has_begun() && !Begin(partition, message)) return;
    CountGap(partition, message);
    partition.Reach(message.offset);
    const int64_t written_ms = rd_kafka_message_timestamp(&message, nullptr);
    if (!partition.is_rebuilding() && written_ms > 0)
      written_at_ =
          std::chrono::milliseconds(std::min<int64_t>(written_ms, TimeOfDay().count() / 1000));
    ++service_.metrics.status().inputs;
    const std::string_view key(static_cast<const char*>(message.key),
                               std::min(message.key_len, kLongestKey));
    for (std::string_view rest(static_cast<const char*>(message.payload), message.len);
         !rest.empty();) {
      const std::string_view line = rest.substr(0, rest.find('\n'));
      rest.remove_prefix(std::min(line.size() + 1, rest.size()));
      std::optional<Flow> flow = Parse(line, message, partition);
      if (!flow) continue;
      if (!partition.is_rebuilding()) processor_.flow_log().Add(*flow);
      Sensor& sensor = partition.SensorFor(key.empty() ? service_.settings.sensor : key);
      processor_.pipeline().Push(sensor, {.flow = std::move(*flow), .origin = Origin::kLog});
    }
  }

  std::optional<Flow> Parse(std::string_view line, const rd_kafka_message_t& message,
                            const Partition& partition) {
    constexpr size_t kMostOtherEvents = 1000;
    try {
      if (line.size() > kMaxLineBytes) Fail("a line is limited to 1 MiB");
      if (line.find_first_not_of(" \t\r") == std::string_view::npos) return std::nullopt;
      LogRow* row = parser_->Parse(line);
      std::optional<Flow> flow = row != nullptr ? row->format().read(*row) : std::nullopt;
      has_flows_ |= flow.has_value();
      if (flow) check_.AddUsable();
      if (!has_flows_ && ++other_events_ >= kMostOtherEvents)
        check_.AddUnusable(parser_->Complaint());
      return flow;
    } catch (const Error& error) {
      check_.AddUnusable(error.what());
      service_.metrics.Drop(Loss::kBadLine, partition.is_rebuilding() ? 0 : 1,
                            fmt::format("{}, partition {}, offset {}: {}", url(), message.partition,
                                        message.offset, error.what()));
      return std::nullopt;
    }
  }

  // The first message of a partition shows where it was taken over. Returns whether that message is
  // the one to begin with. If a broker does not answer, it comes again.
  bool Begin(Partition& partition, const rd_kafka_message_t& message) {
    const Partitions list = ListOf(message.partition);
    rd_kafka_topic_partition_t& committed = list->elems[0];
    int64_t low = 0;
    const bool is_known =
        rd_kafka_committed(get(), list.get(), kPatienceMs) == RD_KAFKA_RESP_ERR_NO_ERROR &&
        committed.err == RD_KAFKA_RESP_ERR_NO_ERROR && FindEarliest(message.partition, low);
    int64_t start = message.offset;
    if (is_known) {
      if (committed.offset >= 0 && committed.offset < low)
        service_.metrics.Drop(Loss::kExpired, low - committed.offset);
      partition.Begin({message.offset, std::string(static_cast<const char*>(committed.metadata),
                                                   committed.metadata_size)});
      start = std::clamp(message.offset - static_cast<int64_t>(service_.settings.rebuild),
                         std::min(low, message.offset), message.offset);
      if (start == message.offset) return true;
    }
    if (const rd_kafka_resp_err_t error =
            rd_kafka_seek(message.rkt, message.partition, start, kPatienceMs))
      Fail("{}: cannot go back in partition {}: {}", url(), message.partition,
           rd_kafka_err2str(error));
    return false;
  }

  // No exception may pass through librdkafka.
  void Rebalance(rd_kafka_resp_err_t kind, const rd_kafka_topic_partition_list_t& list) noexcept {
    const bool is_gain = kind == RD_KAFKA_RESP_ERR__ASSIGN_PARTITIONS;
    was_assigned_ |= is_gain;
    try {
      if (!is_closing_ && list.cnt > 0) Change(is_gain, std::span(list.elems, list.cnt));
    } catch (...) {
      failure_ = std::current_exception();
    }
    rd_kafka_error_destroy(is_gain ? rd_kafka_incremental_assign(get(), &list)
                                   : rd_kafka_incremental_unassign(get(), &list));
  }

  void Change(bool is_gain, std::span<const rd_kafka_topic_partition_t> changed) {
    std::vector<int32_t> numbers;
    for (const rd_kafka_topic_partition_t& entry : changed) numbers.push_back(entry.partition);
    service_.metrics.log().Write(fmt::format(
        "{}: {} the partitions {}", url(), is_gain ? "took" : "gave up", fmt::join(numbers, ", ")));
    if (is_gain) return service_.metrics.ClearHealthError(kReading);
    for (auto& [number, partition] : partitions_) partition.Flush();
    if (service_.outbox.Drain(std::chrono::milliseconds(kPatienceMs)) &&
        rd_kafka_assignment_lost(get()) == 0)
      CommitAll();
    for (const int32_t number : numbers) {
      if (const auto found = partitions_.find(number); found != partitions_.end())
        found->second.Close();
      partitions_.erase(number);
      noted_.erase(number);
      sent_.erase(number);
    }
    if (partitions_.empty()) service_.metrics.ClearHealthError(kCommitting);
  }

  Commits Progress() const {
    Commits all;
    for (const auto& [number, partition] : partitions_) {
      if (std::optional<Commit> commit = partition.Progress())
        all.emplace(number, std::move(*commit));
    }
    return all;
  }

  void Send(const Commits& commits) {
    const Partitions list(rd_kafka_topic_partition_list_new(0));
    for (const auto& [number, commit] : commits) {
      if (std::exchange(sent_[number], commit) == commit) continue;
      rd_kafka_topic_partition_t& entry =
          *rd_kafka_topic_partition_list_add(list.get(), topic().c_str(), number);
      entry.offset = commit.offset;
      entry.metadata = strdup(commit.note.c_str());  // The list frees it.
      entry.metadata_size = commit.note.size();
    }
    if (list->cnt > 0 && rd_kafka_commit_queue(get(), list.get(), answers_.get(), nullptr,
                                               nullptr) == RD_KAFKA_RESP_ERR_NO_ERROR)
      ++unanswered_;
  }

  void CommitAll() {
    noted_ = Progress();
    Send(noted_);
    while (unanswered_ > 0 && TakeAnswer(kPatienceMs)) {
    }
  }

  // A commit that fails costs only repeats, and is sent again.
  bool TakeAnswer(int wait_ms) {
    const std::unique_ptr<rd_kafka_event_t, Destroyer<rd_kafka_event_destroy>> answer(
        rd_kafka_queue_poll(answers_.get(), wait_ms));
    if (!answer) return false;
    --unanswered_;
    const rd_kafka_resp_err_t error = rd_kafka_event_error(answer.get());
    if (error == RD_KAFKA_RESP_ERR_NO_ERROR) {
      service_.metrics.ClearHealthError(kCommitting);
      return true;
    }
    sent_.clear();
    const bool is_rebalancing = error == RD_KAFKA_RESP_ERR_REBALANCE_IN_PROGRESS ||
                                error == RD_KAFKA_RESP_ERR_ILLEGAL_GENERATION ||
                                error == RD_KAFKA_RESP_ERR_UNKNOWN_MEMBER_ID ||
                                error == RD_KAFKA_RESP_ERR__ASSIGNMENT_LOST;
    if (!is_rebalancing)
      Complain(kCommitting, fmt::format("cannot commit: {}", rd_kafka_err2str(error)));
    return true;
  }

  ServiceContext service_;
  TrafficProcessor& processor_;
  std::unique_ptr<LineParser> parser_ = MakeJsonParser({});
  ContentCheck check_{url(), 1, 100};
  bool has_flows_ = false;
  size_t other_events_ = 0;
  std::map<int32_t, Partition> partitions_;
  std::optional<Microseconds> written_at_;  // Of the last message, while more are waiting.

  Commits noted_;
  Clock::time_point noted_at_;
  Commits sent_;
  Queue answers_;
  size_t unanswered_ = 0;

  std::exception_ptr failure_;
  bool was_assigned_ = false;
  bool is_closing_ = false;
};

}  // namespace
}  // namespace kafka

std::unique_ptr<Source> OpenKafkaSource(const ServiceContext& service,
                                        TrafficProcessor& processor) {
  return std::make_unique<kafka::Consumer>(service, processor);
}

}  // namespace neuropulse
