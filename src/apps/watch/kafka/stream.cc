#include "apps/watch/kafka/stream.h"

#include <algorithm>
#include <utility>

#include "io/posix.h"
#include "sources/flow_merger.h"

namespace neuropulse::kafka {

Stream::Stream(const ServiceContext& service, const Extent& extent, Selection selection,
               CheckedParser& parser)
    : metrics_(service.metrics),
      partition_(extent.partition),
      name_(fmt::format("the Kafka topic {}, partition {}", partition_.topic, partition_.number)),
      selection_(selection),
      parser_(parser),
      committed_(std::max(extent.committed.offset, extent.low)),
      next_(std::max(committed_ - static_cast<int64_t>(service.settings.rebuild), extent.low)),
      high_(extent.high),
      is_cut_(next_ > extent.low) {
  metrics_.Drop(Loss::kExpired, committed_ - extent.committed.offset);
}

void Stream::Fetch(std::shared_ptr<Fetcher> fetcher) {
  feed_ = std::make_unique<Feed>(std::move(fetcher), partition_, next_);
  empty_since_.reset();
}

void Stream::Fill(int64_t& bytes) {
  // A partition whose broker is down must not hold up the others for long.
  constexpr auto kPatience = std::chrono::seconds(10);
  const auto is_short = [&] { return rows_.size() < FlowMerger::kLookahead; };
  bool is_stalled = false;
  while (is_short() && bytes > 0) {
    const Received message = feed_->Next();
    if (!message) {
      high_ = std::max(high_, feed_->high());
      if (!empty_since_ || next_ >= high_) empty_since_ = Clock::now();
      is_stalled = next_ >= committed_ && Clock::now() - *empty_since_ > kPatience;
      break;
    }
    bytes -= static_cast<int64_t>(message->len + sizeof *message);
    Take(*message);
  }
  is_awaited_ = is_short() && (bytes <= 0 || (next_ < high_ && !is_stalled));
  if (has_rows()) time_ = FlowMerger::TimeOf(rows_);
}

void Stream::Take(const rd_kafka_message_t& message) {
  const bool is_end = message.err == RD_KAFKA_RESP_ERR__PARTITION_EOF;
  if (message.err != RD_KAFKA_RESP_ERR_NO_ERROR && !is_end) {
    has_error_ = true;
    return metrics_.SetHealthError(name_,
                                   fmt::format("{}: {}", name_, rd_kafka_err2str(message.err)));
  }
  if (std::exchange(has_error_, false)) metrics_.ClearHealthError(name_);
  empty_since_.reset();
  CountGap(message.offset);
  if (message.offset < next_) committed_ = high_ = 0;  // The topic was made anew.
  next_ = message.offset + (is_end ? 0 : 1);
  if (is_end) return;
  const bool has_key = message.key_len > 0;
  has_left_keyless_ |= !has_key && !selection_.keyless;
  if (has_key ? selection_.keyed : selection_.keyless) Parse(message);
}

// Transactions leave small gaps too.
void Stream::CountGap(int64_t offset) {
  constexpr int64_t kSmallGap = 8;
  const int64_t expected = std::max(next_, committed_);
  if (offset - expected <= kSmallGap) return;
  metrics_.Drop(Loss::kExpired, std::clamp(feed_->FindLow(), expected, offset) - expected);
}

void Stream::Parse(const rd_kafka_message_t& message) {
  constexpr size_t kLongestKey = 256;
  const bool is_new = message.offset >= committed_;
  const int64_t written_ms = rd_kafka_message_timestamp(&message, nullptr);
  if (is_new && written_ms > 0)
    written_at_ =
        std::chrono::milliseconds(std::min<int64_t>(written_ms, TimeOfDay().count() / 1000));
  ++metrics_.status().inputs;
  const size_t before = rows_.size();
  const UpdateSink keep = [&](FlowUpdate&& row) { rows_.push_back(std::move(row)); };
  const auto where = [&] { return fmt::format("{}, offset {}", name_, message.offset); };
  for (std::string_view rest(static_cast<const char*>(message.payload), message.len);
       !rest.empty();) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
    parser_.Parse(line, keep, where, is_new);
  }
  if (rows_.size() == before) return;
  const std::string_view key(static_cast<const char*>(message.key), message.key_len);
  messages_.push_back(
      {message.offset, std::string(key.substr(0, kLongestKey)), rows_.size() - before});
}

void Stream::Pop(SensorSet* sensors) {
  for (size_t i = 0; i < messages_.front().rows; ++i) {
    if (sensors != nullptr) sensors->Add(messages_.front().key, std::move(rows_.front()));
    rows_.pop_front();
  }
  messages_.pop_front();
  is_cut_ = false;
}

void Stream::Publish(Status& status) const {
  const int64_t backlog = std::max(high_, feed_->high()) - offset();
  if (backlog <= 0) return;
  status.backlog += backlog;
  if (!written_at_) return;
  status.lag_seconds = std::max(status.lag_seconds,
                                std::chrono::duration<double>(TimeOfDay() - *written_at_).count());
}

}  // namespace neuropulse::kafka
