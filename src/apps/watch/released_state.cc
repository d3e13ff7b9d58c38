#include "apps/watch/released_state.h"

#include <fcntl.h>
#include <sys/file.h>

#include <algorithm>
#include <cereal/archives/binary.hpp>
#include <cereal/types/array.hpp>
#include <cereal/types/chrono.hpp>
#include <cereal/types/deque.hpp>
#include <cereal/types/map.hpp>
#include <cereal/types/optional.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/tuple.hpp>
#include <cereal/types/vector.hpp>
#include <sstream>

#include "base/fail.h"
#include "base/stable_hash.h"
#include "features/features.h"
#include "features/host_context.h"
#include "incidents/classes.h"
#include "store/stored_forms.h"

// The file is a zstd frame of `NPSTATE\n`, the version in 32 bits, and then the values below in
// cereal's binary form. These lists are the format, and must never change.
namespace neuropulse {

// NOLINTBEGIN(readability-identifier-naming, misc-use-internal-linkage)
using Archive = cereal::BinaryInputArchive;

void serialize(Archive& in, Address& address) { in(address.bytes); }
void serialize(Archive& in, Flow& flow) {
  in(flow.start, flow.duration, flow.protocol, flow.state, flow.sampling_rate, flow.history,
     flow.uid);
  for (FlowEnd* end : {&flow.originator, &flow.responder})
    in(end->address, end->port, end->packets, end->ip_bytes, end->payload_bytes);
}
void serialize(Archive& in, Bookmark& place) {
  in(place.offset, place.lines, place.head, place.tail, place.may_be_live);
}
void serialize(Archive& in, Message& message) { in(message.text, message.incident); }
void serialize(Archive& in, Pacing& pacing) { in(pacing.has_news, pacing.was_reported); }
template <typename Value>
void serialize(Archive& in, DistinctCounter<Value>& counter) {
  in(counter.leader, counter.lead, counter.first, counter.lowest);
}
void serialize(Archive& in, RowCorrelator::RecentAlert& alert) {
  in(alert.class_hash, alert.row, alert.time);
}
void serialize(Archive& in, RowCorrelator::Subject& subject) {
  in(subject.rows, subject.seen_at, subject.recent);
}

// The record has the first 58 of TrafficFeatures().
void serialize(Archive& in, IncidentState& state) {
  constexpr float kThreshold = 4.6F;  // That of its model, unless the site was calibrated.
  std::vector<Flow> samples;
  int64_t opened_hour = 0;
  std::vector<uint32_t> long_flows;
  std::vector<float> record;
  in(state.class_name, state.first, state.last, state.flows, state.failed_flows, state.score,
     samples, state.subject, opened_hour, state.alerts, state.probabilities, state.packets,
     state.ip_bytes, state.recent_score, state.suspects, state.targets, state.services, long_flows,
     record);
  state.id = IncidentId(state.subject, opened_hour);
  state.last_alert = state.last;
  state.margin = std::max(0.0F, state.score - kThreshold);
  record.resize(TrafficFeatures().size(), kMissing);
  for (Flow& flow : samples) state.samples.push_back({std::move(flow), std::exchange(record, {})});
}
// NOLINTEND(readability-identifier-naming, misc-use-internal-linkage)

namespace {

template <typename Value>
Value Take(Archive& in) {
  Value value{};
  in(value);
  return value;
}

template <typename Value>
void Append(std::string& column, const Value& value) {
  column.append(reinterpret_cast<const char*>(&value), sizeof value);
}

// Moves the next value into its column.
template <typename Value>
Value Copy(Archive& in, std::string& column) {
  const auto value = Take<Value>(in);
  Append(column, value);
  return value;
}

// Each table of hosts is a list of keys with their values, and then the state of a generator.
void ReadTable(Archive& in, const std::function<void(uint64_t key)>& read_value) {
  for (auto count = Take<uint64_t>(in); count > 0; --count) read_value(Take<uint64_t>(in));
  Take<uint64_t>(in);
}

void ReadIntervals(Archive& in, uint64_t key, Columns& channels, Columns& intervals) {
  using Ring = std::array<float, 16>;
  Append(intervals["key"], key);
  Append(channels["sample_start"], Copy<int64_t>(in, intervals["latest"]));
  for (const char* name : {"starts", "durations", "sent", "received"})
    Copy<Ring>(in, intervals[name]);
  Append(channels["has_sample"], Copy<uint32_t>(in, intervals["flows"]) > 0);
}

// All tables had the same counters. Those that a table lacks today are passed over as it loads.
void ReadHosts(Archive& in, Pages& pages) {
  constexpr size_t kSums = 11;
  Copy<std::array<uint64_t, 12>>(in, pages.emplace_back("hash", Columns()).second["factors"]);
  Columns intervals;
  for (const std::string name : {"sources", "targets", "pairs", "sweeps", "servers", "channels"}) {
    Columns page;
    std::vector<std::string*> counters;
    for (size_t i = 0; i < kSums * kWindows; ++i)
      counters.push_back(
          &page[Counter{static_cast<Sum>(i / kWindows), static_cast<Window>(i % kWindows)}.Name()]);
    ReadTable(in, [&](uint64_t key) {
      Append(page["key"], key);
      for (std::string* counter : counters) Copy<float>(in, *counter);
      Copy<int64_t>(in, page["used_at"]);
      Take<uint8_t>(in);
      if (name == "sources")
        Append(page["lookup"],
               Take<std::optional<Microseconds>>(in).value_or(entries::Source::kNoLookup));
      if (name == "channels") ReadIntervals(in, key, page, intervals);
    });
    pages.emplace_back(name, std::move(page));
  }
  pages.emplace_back("intervals", std::move(intervals));
}

void SetSide(IncidentState& state, Side side) {
  state.side = side;
  state.host = side == Side::kTarget ? state.target() : state.suspect();
}

// A candidate's class and side are only in its key, so each is tried.
bool Identify(IncidentState& state, uint64_t key, const SeededHash& hash,
              const std::vector<std::string>& classes) {
  for (const std::string& name : classes) {
    const bool by_target = key == hash(WordsOf({}, state.target(), StableHash(name)));
    if (!by_target && key != hash(WordsOf(state.suspect(), {}, StableHash(name)))) continue;
    state.class_name = name;
    SetSide(state, by_target ? Side::kTarget : Side::kSuspect);
    return true;
  }
  return false;
}

void AddIncidentPage(const std::vector<IncidentState>& states, Pages& pages) {
  std::vector<const IncidentState*> all;
  for (const IncidentState& state : states) all.push_back(&state);
  pages.emplace_back("incidents", ToPage(all));
}

void ReadIncidents(Archive& in, const std::vector<std::string>& classes, Pages& pages) {
  const auto hash = std::bit_cast<SeededHash>(Take<std::array<uint64_t, 12>>(in));
  std::vector<IncidentState> states;
  ReadTable(in, [&](uint64_t key) {
    auto candidate = Take<IncidentState>(in);
    Take<uint64_t>(in);
    if (candidate.alerts > 0 && Identify(candidate, key, hash, classes))
      states.push_back(std::move(candidate));
  });
  auto open = Take<std::map<uint64_t, IncidentState>>(in);
  Take<uint64_t>(in);
  auto pacings = Take<std::map<uint64_t, Pacing>>(in);
  for (auto& [number, state] : open) {
    const bool by_target = FindKnownClass(state.class_name) != nullptr
                               ? state.class_name == "flood"
                               : state.suspects.count() > state.targets.count();
    SetSide(state, by_target ? Side::kTarget : Side::kSuspect);
    state.pacing = pacings[number];
    // One that was never reported, and is not waiting to be, repeats another.
    state.stage =
        state.pacing.was_reported || state.pacing.has_news ? Stage::kOpen : Stage::kHidden;
    states.push_back(std::move(state));
  }
  AddIncidentPage(states, pages);
  Take<std::tuple<std::deque<std::array<int64_t, 2>>, uint64_t, std::map<int64_t, uint64_t>>>(in);
  Copy<int64_t>(in, pages.emplace(pages.begin(), "clock", Columns())->second["now"]);
}

void ReadRows(Archive& in, Pages& pages) {
  RowCorrelator::State rows;
  ReadTable(in, [&](uint64_t key) { in(rows.subjects[key]); });
  std::vector<IncidentState> states(Take<uint64_t>(in));
  for (IncidentState& state : states) {
    size_t& closes_at = rows.closes_at[Take<std::string>(in)];
    in(state.id, state.class_name, state.first, state.last, state.flows, state.probabilities,
       state.score, state.subjects, state.sample_row, state.reasons, state.pacing, closes_at,
       state.recent_score);
    state.alerts = state.flows;
    state.probabilities *= static_cast<double>(state.alerts);
    state.side = Side::kRows;
    state.stage = Stage::kOpen;
  }
  in(rows.rows, rows.history);
  AddIncidentPage(states, pages);
  pages.emplace_back("rows", ToPage(rows));
}

}  // namespace

std::string ReleasedStateFile(const StateFolder& folder, const std::string& followed,
                              std::string_view kind) {
  const std::filesystem::path log = std::filesystem::absolute(followed).lexically_normal();
  uint64_t hash = StableHash(log.string(), StableHash(kind));
  for (const std::string& output : folder.outputs) hash = StableHash(output, hash);
  return folder.path / fmt::format("{}-{:016x}", log.filename().string().substr(0, 64), hash) /
         "state";
}

std::optional<ReleasedState> ReadReleasedState(const std::string& file, std::string_view kind,
                                               const std::vector<std::string>& classes) {
  constexpr std::string_view kStart("NPSTATE\n\1\0\0\0", 12);
  const Descriptor folder(
      open(std::filesystem::path(file).parent_path().c_str(), O_RDONLY | O_CLOEXEC));
  if (!folder || flock(folder.get(), LOCK_EX | LOCK_NB) != 0)
    Fail("{}: a watch of an earlier release is using it; stop that first", file);
  InputFile input(file);
  std::string bytes;
  try {
    // Reading to the end checks the sum, so that no damaged size is believed.
    while (input.Append(bytes, 1 << 20)) {
    }
  } catch (const Error&) {
    return std::nullopt;
  }
  if (!bytes.starts_with(kStart)) return std::nullopt;
  std::istringstream stream(std::move(bytes));
  stream.ignore(kStart.size());
  Archive in(stream);
  ReleasedState state;
  FollowCursor& cursor = state.cursor;
  in(cursor.tail.place, cursor.tail.history, cursor.tail.since, state.undelivered);
  if (kind == "table") {
    const auto header = Take<std::optional<std::string>>(in);
    cursor.has_header = header.has_value();
    cursor.header = header.value_or("");
    in(cursor.unfinished, cursor.is_first_line);
    ReadRows(in, state.pages);
  } else {
    std::vector<Flow> unpaired;
    in(cursor.header, cursor.is_first_line, unpaired);
    for (const Flow& record : unpaired) cursor.joining.push_back({record, record.duration});
    ReadHosts(in, state.pages);
    ReadIncidents(in, classes, state.pages);
  }
  return state;
}

}  // namespace neuropulse
