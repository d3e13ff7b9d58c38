#pragma once

#include "net/flow_update.h"
#include "neuropulse/error.h"
#include "neuropulse/flows.h"
#include "sources/flow_files.h"
#include "sources/flow_labels.h"
#include "sources/read_history.h"

namespace neuropulse {

// The first Error of any file. It is thrown at the end, when the sink has had all other flows.
class UnreadableInput : public Error {
 public:
  using Error::Error;
};

struct ReadOptions {
  ProgressCallback progress = {};
  FlowLabels* labels = nullptr;
  ReadHistory* history = nullptr;  // What it knows is skipped, and what is read is added to it.
};

// As ReadFlows, but also gives the meter's updates of flows that have not ended.
void ReadUpdates(const Input& input, const UpdateSink& sink, const ReadOptions& options = {});

}  // namespace neuropulse
