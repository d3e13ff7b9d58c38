#pragma once

#include <string>

#include "base/records.h"
#include "neuropulse/detect.h"
#include "neuropulse/learn.h"
#include "snn/model/model_data.h"

namespace neuropulse {

// The attack classes that alert clearly less after a calibration.
std::vector<std::string> HiddenClasses(const CalibrationReport& report);

// Sets the model's alert rule from the benign rows of `data`, which has the model's features. They
// replace its held-out benign rows, so later lessons keep to this site. `name` names the data in
// errors. Throws Error for too few rows.
CalibrationReport CalibrateOnSite(Dataset data, const std::string& name, const RunOptions& run,
                                  ModelData& model);

}  // namespace neuropulse
