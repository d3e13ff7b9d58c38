#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "base/records.h"
#include "model/model_data.h"
#include "neuropulse/detect.h"

namespace neuropulse {

using VerdictSink = std::function<void(std::span<const Verdict>, std::span<const uint16_t> labels)>;

// One thread reads at a time, and cannot feed more than this.
inline constexpr size_t kMaxScoringThreads = 16;

// Scores all of `source` in constant memory. Threads take turns to read a batch, score theirs side
// by side, and call `sink` in the order of the input. If the source throws, the records before the
// failure reach the sink first.
void ScoreStream(const ModelData& model, RecordSource& source, size_t threads,
                 const VerdictSink& sink);

}  // namespace neuropulse
