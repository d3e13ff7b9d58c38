#include "apps/watch/kafka/fetcher.h"

#include <algorithm>
#include <string>
#include <utility>

#include "base/fail.h"

namespace neuropulse::kafka {
namespace {

std::string KilobytesForEach(size_t partitions) {
  constexpr size_t kInAll = 65'536;
  constexpr size_t kLeast = 1024;
  return std::to_string(std::max(kInAll / partitions, kLeast));
}

}  // namespace

// A broker gets one request at a time, so a long wait for idle partitions holds up the others.
Fetcher::Fetcher(const WatchSettings& settings, size_t partitions, Metrics& metrics)
    : Client(settings.kafka, settings.Where("kafka"), settings,
             {{"auto.offset.reset", "earliest"},
              {"fetch.wait.max.ms", "100"},
              {"queued.max.messages.kbytes", KilobytesForEach(partitions).c_str()}},
             {{"enable.partition.eof", "true"}}, metrics) {
  Start(RD_KAFKA_CONSUMER);
}

Feed::Feed(std::shared_ptr<Fetcher> fetcher, const Partition& partition, int64_t offset)
    : fetcher_(std::move(fetcher)),
      partition_(partition),
      topic_(rd_kafka_topic_new(fetcher_->get(), partition.topic.c_str(), nullptr)) {
  if (!topic_ || rd_kafka_consume_start(topic_.get(), partition.number, offset) != 0)
    Fail("{}: cannot read partition {} of {}: {}", fetcher_->url(), partition.number,
         partition.topic, rd_kafka_err2str(rd_kafka_last_error()));
}

int64_t Feed::high() const {
  int64_t low = -1;
  int64_t high = -1;
  rd_kafka_get_watermark_offsets(fetcher_->get(), partition_.topic.c_str(), partition_.number, &low,
                                 &high);
  return high;
}

int64_t Feed::FindLow() const {
  constexpr int kAnswerMs = 3000;
  int64_t low = -1;
  int64_t high = -1;
  rd_kafka_query_watermark_offsets(fetcher_->get(), partition_.topic.c_str(), partition_.number,
                                   &low, &high, kAnswerMs);
  return low;
}

}  // namespace neuropulse::kafka
