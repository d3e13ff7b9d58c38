#include "apps/watch/kafka/shard.h"

#include <algorithm>

namespace neuropulse::kafka {

Shard::Shard(const ServiceContext& service, TrafficProcessor& processor,
             const std::vector<Extent>& extents, Selection selection, CheckedParser& parser)
    : metrics_(service.metrics), sensors_(service, processor, extents.front().committed.note) {
  for (const Extent& extent : extents) streams_.emplace_back(service, extent, selection, parser);
  ticked_ = {Offsets()};
}

void Shard::Fetch(const std::shared_ptr<Fetcher>& fetcher) {
  for (Stream& stream : streams_) stream.Fetch(fetcher);
}

// All old rows come before any new one. They count only from when every partition has its part of
// them, since some of a sensor's flows can look like an attack that all of them do not.
bool Shard::Read() {
  int64_t bytes = 1 << 20;
  for (Stream& stream : streams_) stream.Fill(bytes);
  while (true) {
    if (sensors_.is_rebuilding() && std::ranges::none_of(streams_, &Stream::is_old)) {
      sensors_.EndRebuilding();
      ticked_ = {Offsets()};
    }
    Stream* first = nullptr;
    has_backlog_ = false;
    for (Stream& stream : streams_) {
      if (sensors_.is_rebuilding() && !stream.is_old()) continue;
      has_backlog_ |= stream.is_awaited();
      if (stream.has_rows() && (first == nullptr || stream.time() < first->time())) first = &stream;
    }
    if (has_backlog_ || first == nullptr) return bytes <= 0;
    const bool is_partial =
        sensors_.is_rebuilding() && std::ranges::any_of(streams_, [&](const Stream& other) {
          return &other != first && other.starts_later();
        });
    first->Pop(is_partial ? nullptr : &sensors_);
    first->Fill(bytes);
  }
}

// Rows are gathered for a while to be sorted, and for longer in a backlog.
void Shard::Tick(Clock::time_point now) {
  for (const Stream& stream : streams_) stream.Publish(metrics_.status());
  if (Offsets() != ticked_.back() &&
      now - gathers_since_ < std::chrono::seconds(has_backlog_ ? 10 : 1))
    return;
  gathers_since_ = now;
  if (now < next_second_) return;
  next_second_ = now + std::chrono::seconds(1);
  const uint32_t held = sensors_.Tick();
  ticked_.push_back(Offsets());
  while (ticked_.size() > held + 1) ticked_.pop_front();
}

void Shard::Flush(bool is_last) {
  if (is_last) {
    sensors_.EndFlows();
    ticked_ = {Offsets()};
  }
  sensors_.Flush();
}

std::vector<int64_t> Shard::Offsets() const {
  std::vector<int64_t> offsets;
  for (const Stream& stream : streams_) offsets.push_back(stream.offset());
  return offsets;
}

void Shard::AddProgress(Commits& commits) const {
  if (sensors_.is_rebuilding()) return;
  for (size_t i = 0; i < streams_.size(); ++i)
    commits[streams_[i].partition()] = {ticked_.front()[i], i == 0 ? sensors_.Note() : ""};
}

bool Shard::has_left_keyless() const {
  return std::ranges::any_of(streams_, &Stream::has_left_keyless);
}

}  // namespace neuropulse::kafka
