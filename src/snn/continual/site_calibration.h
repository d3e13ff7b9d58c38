#pragma once

#include <string>
#include <string_view>

#include "base/records.h"
#include "base/thread_pool.h"
#include "neuropulse/detect.h"
#include "neuropulse/learn.h"
#include "snn/model/model_data.h"

namespace neuropulse {

// Fills in what the change from the alert rule of `old` to that of `model` does to remembered
// attacks. If it hides any, the objection ends in `advice`.
void CheckDetection(const ModelData& old, const ModelData& model, std::string_view advice,
                    ThreadPool& pool, CalibrationReport& report);

// Sets the model's alert rule from the benign rows of `data`, which has the model's features. They
// replace its held-out benign rows, so later lessons keep to this site. `name` names the data in
// errors. Throws Error for too few rows.
CalibrationReport CalibrateOnSite(Dataset data, const std::string& name, const RunOptions& run,
                                  ModelData& model);

}  // namespace neuropulse
