#pragma once

#include <memory>

#include "io/output_file.h"
#include "simulate/traffic/site.h"

namespace neuropulse::sim {

class FlowWriter {
 public:
  virtual ~FlowWriter() = default;

  // Flows come in order of their start.
  virtual void Add(const LabelledFlow& labelled) = 0;
  virtual void Finish() {}
};

// Zeek's conn.log, with a column of labels.
std::unique_ptr<FlowWriter> MakeLogWriter(OutputFile& file);

// What `flows --events` prints, with a label on each flow.
std::unique_ptr<FlowWriter> MakeJsonWriter(OutputFile& file);

// pcap, cut after each packet's headers and the event that it may hold.
std::unique_ptr<FlowWriter> MakeCaptureWriter(OutputFile& file);

}  // namespace neuropulse::sim
