#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "base/records.h"
#include "neuropulse/detect.h"
#include "snn/model/model_data.h"

namespace neuropulse {

// Some records in a row, with what is known of each.
struct Scored {
  ConstMatrix records;
  std::span<const uint16_t> labels;
  std::span<const Verdict> verdicts;
  ConstMatrix logits;
  std::span<const std::vector<Reason>> reasons;  // Each is empty unless it is an explained alert.
};

using VerdictSink = std::function<void(const Scored&)>;

enum class Alerts : uint8_t { kPlain, kExplained };

inline constexpr size_t kBatchRecords = 240;

// One thread reads at a time, and cannot feed more than this.
inline constexpr size_t kMaxScoringThreads = 16;

struct StreamOptions {
  Alerts alerts = Alerts::kPlain;
  Workload* workload = nullptr;    // The work is added to it.
  SpareEngines* spares = nullptr;  // The model's, to take engines from and leave them in.
};

// Scores all of `source` in constant memory. Threads take turns to read a batch, score theirs side
// by side, and call `sink` in the order of the input. If the source throws, the records before the
// failure reach the sink first.
void ScoreStream(const ModelData& model, RecordSource& source, const RunOptions& options,
                 const VerdictSink& sink, const StreamOptions& more = {});

}  // namespace neuropulse
