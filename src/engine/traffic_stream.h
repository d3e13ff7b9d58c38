#pragma once

#include "context/traffic_records.h"
#include "engine/batch_scorer.h"
#include "model/model_data.h"
#include "neuropulse/detect.h"

namespace neuropulse {

// As ReadTraffic, with a verdict for each record. Only the calling thread calls `sink`. The work is
// added to `workload` unless it is null.
void ScoreTraffic(const ModelData& model, const Input& input, FlowLabels* labels,
                  const RunOptions& options, const ScoredLookSink& sink,
                  Workload* workload = nullptr);

}  // namespace neuropulse
