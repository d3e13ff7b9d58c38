#pragma once

#include "neuropulse/detect.h"
#include "pipeline/batch_scorer.h"
#include "pipeline/traffic_records.h"
#include "snn/model/model_data.h"

namespace neuropulse {

// As ReadTraffic, with a verdict for each record. Only the calling thread calls `sink`. The work is
// added to `workload` unless it is null.
void ScoreTraffic(const ModelData& model, const Input& input, FlowLabels* labels,
                  const RunOptions& options, const ScoredUpdateSink& sink,
                  Workload* workload = nullptr);

}  // namespace neuropulse
