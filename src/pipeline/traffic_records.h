#pragma once

#include <functional>
#include <span>

#include "net/flow_update.h"
#include "sources/flow_labels.h"

namespace neuropulse {

using RecordSink = std::function<void(FlowUpdate&& update, std::span<const float> record)>;

// Turns captures and logs into records, in order of time: the one path for training and detection.
// `labels` may be null. Throws Error for a bad file, after the sink has had what came before.
void ReadTraffic(const Input& input, FlowLabels* labels, const RecordSink& sink,
                 const ProgressCallback& progress);

// The files, for a message.
std::string NameOf(const Input& input);

}  // namespace neuropulse
