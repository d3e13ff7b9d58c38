#include "apps/watch/kafka/group.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include "base/fail.h"

namespace neuropulse::kafka {
namespace {

constexpr int kPatienceMs = 3000;

Partitions EmptyList() { return Partitions(rd_kafka_topic_partition_list_new(0)); }

rd_kafka_topic_partition_t& AddTo(const Partitions& list, const Partition& partition) {
  return *rd_kafka_topic_partition_list_add(list.get(), partition.topic.c_str(), partition.number);
}

}  // namespace

Group::Group(const WatchSettings& settings, std::string name, Metrics& metrics, Change change)
    : Client(settings.kafka, settings.Where("kafka"), settings,
             {{"auto.offset.reset", "earliest"},
              {"session.timeout.ms", "10000"},
              {"heartbeat.interval.ms", "1000"},
              {"topic.metadata.refresh.interval.ms", "10000"}},
             {{"group.id", name.c_str()},
              {"enable.auto.commit", "false"},
              {"partition.assignment.strategy", "cooperative-sticky"}},
             metrics),
      name_(std::move(name)),
      metrics_(metrics),
      change_(std::move(change)) {
  if (name_.empty()) Fail("{}: the group needs a name", settings.Where("group"));
  std::array<char, 16> reset{};
  size_t size = reset.size();
  rd_kafka_conf_get(conf(), "auto.offset.reset", reset.data(), &size);
  starts_at_end_ = std::string_view(reset.data()) == "largest";  // Its own word for "latest".
  rd_kafka_conf_set_rebalance_cb(conf(), [](rd_kafka_t* /*handle*/, rd_kafka_resp_err_t kind,
                                            rd_kafka_topic_partition_list_t* list, void* opaque) {
    static_cast<Group*>(static_cast<Client*>(opaque))
        ->Rebalance(kind == RD_KAFKA_RESP_ERR__ASSIGN_PARTITIONS, *list);
  });
}

// Leaving the group lets the others take over at once.
Group::~Group() {
  if (get() != nullptr) {
    is_closing_ = true;
    const Queue queue(rd_kafka_queue_get_consumer(get()));
    rd_kafka_error_destroy(rd_kafka_consumer_close_queue(get(), queue.get()));
    const Clock::time_point deadline = Clock::now() + std::chrono::milliseconds(kPatienceMs);
    while (rd_kafka_consumer_closed(get()) == 0 && Clock::now() < deadline)
      Received(rd_kafka_consumer_poll(get(), 20)).reset();
  }
  answers_.reset();
  // librdkafka 2.0 may abort or hang if it is destroyed during a rebalance. A group lasts until the
  // process ends.
  Abandon();
}

void Group::Join() {
  Start(RD_KAFKA_CONSUMER);
  rd_kafka_poll_set_consumer(get());
  answers_.reset(rd_kafka_queue_new(get()));
  const Partitions first = EmptyList();
  AddTo(first, {topics()[0], RD_KAFKA_PARTITION_UA});
  if (const rd_kafka_resp_err_t error = rd_kafka_subscribe(get(), first.get()))
    Fail("{}: {}", url(), rd_kafka_err2str(error));
}

void Group::Poll() {
  while (const Received error{rd_kafka_consumer_poll(get(), 0)}) {
    if (error->err == RD_KAFKA_RESP_ERR__FATAL)
      Fail("{}: {}", url(), rd_kafka_err2str(rd_kafka_fatal_error(get(), nullptr, 0)));
    Complain(joining_, rd_kafka_err2str(error->err));
  }
  if (failure_) std::rethrow_exception(failure_);
  while (TakeAnswer(0)) {
  }
}

// No exception may pass through librdkafka.
void Group::Rebalance(bool is_gain, const rd_kafka_topic_partition_list_t& list) noexcept {
  try {
    std::vector<int32_t> numbers;
    for (const auto& entry : std::span(list.elems, list.cnt)) numbers.push_back(entry.partition);
    if (!is_closing_ && !numbers.empty()) change_(is_gain, numbers);
    if (!is_closing_) metrics_.ClearHealthError(is_gain ? joining_ : committing_);
    sent_.clear();
  } catch (...) {
    failure_ = std::current_exception();
  }
  rd_kafka_error_destroy(is_gain ? rd_kafka_incremental_assign(get(), EmptyList().get())
                                 : rd_kafka_incremental_unassign(get(), EmptyList().get()));
}

void Group::Complain(const std::string& what, std::string_view cause) {
  metrics_.SetHealthError(what, fmt::format("{}: {}", url(), cause));
}

bool Group::CountPartitions() {
  for (size_t i = 0; i < topics().size(); ++i) {
    const Topic topic(rd_kafka_topic_new(get(), topics()[i].c_str(), nullptr));
    if (!topic) Fail("{}: {}", url(), rd_kafka_err2str(rd_kafka_last_error()));
    const rd_kafka_metadata_t* answer = nullptr;
    if (rd_kafka_metadata(get(), 0, topic.get(), &answer, kPatienceMs) != 0) return false;
    const std::unique_ptr<const rd_kafka_metadata_t, Destroyer<rd_kafka_metadata_destroy>> owned(
        answer);
    const std::string what = "the Kafka topic " + topics()[i];
    for (const rd_kafka_metadata_topic_t& found : std::span(answer->topics, answer->topic_cnt)) {
      if (found.err != RD_KAFKA_RESP_ERR_NO_ERROR) {
        Complain(what, fmt::format("{}: {}", topics()[i], rd_kafka_err2str(found.err)));
        continue;
      }
      counts_[i] = found.partition_cnt;
      metrics_.ClearHealthError(what);
    }
  }
  return true;
}

std::optional<std::vector<Extent>> Group::Find(std::span<const Partition> partitions) const {
  const Partitions list = EmptyList();
  for (const Partition& partition : partitions) AddTo(list, partition);
  if (rd_kafka_committed(get(), list.get(), kPatienceMs) != 0) return std::nullopt;
  std::vector<Extent> extents;
  for (const rd_kafka_topic_partition_t& entry : std::span(list->elems, list->cnt)) {
    Extent& extent = extents.emplace_back(Extent{{entry.topic, entry.partition}});
    if (entry.err != 0 ||
        rd_kafka_query_watermark_offsets(get(), entry.topic, entry.partition, &extent.low,
                                         &extent.high, kPatienceMs) != 0)
      return std::nullopt;
    extent.committed = {entry.offset,
                        std::string(static_cast<const char*>(entry.metadata), entry.metadata_size)};
    if (entry.offset < 0 || entry.offset > extent.high) extent.committed = {StartOf(extent), ""};
  }
  return extents;
}

int64_t Group::StartOf(const Extent& extent) const {
  if (!given_starts_) return starts_at_end_ ? extent.high : extent.low;
  const auto found = given_starts_->find(extent.partition);
  if (found == given_starts_->end() || found->second > extent.high) return extent.low;
  return std::max(found->second, extent.low);
}

bool Group::NoteStarts() {
  if (!starts_at_end_ || own_starts_) return true;
  std::vector<Partition> all;
  for (size_t topic = 0; topic < counts_.size(); ++topic) {
    for (int32_t number = 0; number < counts_[topic]; ++number)
      all.push_back({topics()[topic], number});
  }
  if (all.empty()) return true;
  const std::optional<std::vector<Extent>> extents = Find(all);
  if (!extents) return false;
  own_starts_.emplace();
  for (const Extent& extent : *extents)
    own_starts_->emplace(extent.partition, extent.committed.offset);
  return true;
}

void Group::Send(const Commits& commits) {
  const Partitions list = EmptyList();
  for (const auto& [partition, commit] : commits) {
    if (std::exchange(sent_[partition], commit) == commit) continue;
    rd_kafka_topic_partition_t& entry = AddTo(list, partition);
    entry.offset = commit.offset;
    entry.metadata = strdup(commit.note.c_str());  // The list frees it.
    entry.metadata_size = commit.note.size();
  }
  if (list->cnt > 0 && rd_kafka_commit_queue(get(), list.get(), answers_.get(), nullptr, nullptr) ==
                           RD_KAFKA_RESP_ERR_NO_ERROR)
    ++unanswered_;
}

void Group::SendAndWait(const Commits& commits) {
  Send(commits);
  while (unanswered_ > 0 && TakeAnswer(kPatienceMs)) {
  }
}

bool Group::TakeAnswer(int wait_ms) {
  const std::unique_ptr<rd_kafka_event_t, Destroyer<rd_kafka_event_destroy>> answer(
      rd_kafka_queue_poll(answers_.get(), wait_ms));
  if (!answer) return false;
  --unanswered_;
  const rd_kafka_resp_err_t error = rd_kafka_event_error(answer.get());
  if (error == RD_KAFKA_RESP_ERR_NO_ERROR) {
    metrics_.ClearHealthError(committing_);
    return true;
  }
  sent_.clear();
  const bool is_rebalancing = error == RD_KAFKA_RESP_ERR_REBALANCE_IN_PROGRESS ||
                              error == RD_KAFKA_RESP_ERR_ILLEGAL_GENERATION ||
                              error == RD_KAFKA_RESP_ERR_UNKNOWN_MEMBER_ID ||
                              error == RD_KAFKA_RESP_ERR__ASSIGNMENT_LOST;
  if (!is_rebalancing)
    Complain(committing_, fmt::format("cannot commit: {}", rd_kafka_err2str(error)));
  return true;
}

}  // namespace neuropulse::kafka
