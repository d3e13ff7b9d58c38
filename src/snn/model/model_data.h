#pragma once

#include <algorithm>
#include <vector>

#include "base/records.h"
#include "neuropulse/model.h"
#include "neuropulse/settings.h"
#include "snn/kernels/matrix.h"
#include "snn/model/alert_rule.h"
#include "snn/model/benign_profile.h"
#include "snn/model/encoder.h"
#include "snn/model/examples.h"
#include "snn/model/exit.h"
#include "snn/model/network.h"

namespace neuropulse {

// How much each weight mattered to all that was learned, by three measures. Each is laid out as the
// weights are.
struct Importance {
  Floats hebbian;  // Omega of Eq. 14, from 0 to 1.
  Floats fisher;   // For EWC.
  Floats path;     // For SI.

  static Importance Zero(size_t size) { return {Floats(size), Floats(size), Floats(size)}; }
  bool operator==(const Importance&) const = default;
};

// A bounded sample of all rows that the model has been given.
struct Memory {
  Examples replay;
  Examples held_out;  // Never trained on. They serve the guard and the alert threshold.

  bool operator==(const Memory&) const = default;
};

// The records that each part of the memory has room for.
struct MemoryRoom {
  size_t replay;
  size_t held_out;
};

// All that a model file holds.
struct ModelData {
  Settings settings;
  Schema schema;
  Encoder encoder;
  Floats weights = {};
  TrainingSummary training = {};
  std::vector<Exit> exits = ClosedExits(settings, schema.classes.size());

  BenignProfile profile = {};
  AlertPolicy alert_policy = AlertPolicy::kRarity;  // Not in the file: `schema.input` implies it.
  AlertRule alert_rule = {};
  bool calibrated_on_site = false;
  size_t calibration_rows = 0;  // Behind a threshold of the policy kCertainty.

  Importance importance = {};
  Memory memory = {{encoder.features()}, {encoder.features()}};
  std::vector<size_t> taught_rows = std::vector<size_t>(schema.classes.size());
  std::vector<Lesson> lessons = {};
  // For each class, the highest recall on its remembered rows before any lesson since the last that
  // had rows of it or was forced. It is empty before the first lesson.
  std::vector<double> best_recalls = {};

  Network MakeNetwork(Capacity capacity = {}) const {
    return {settings, encoder, schema.classes.size(), capacity};
  }

  MemoryRoom Room() const {
    constexpr size_t kFewestRecords = 20;
    const size_t record_bytes =
        encoder.features() * sizeof(Code) + sizeof(uint16_t) + sizeof(float);
    const size_t records = std::max(kFewestRecords, settings.learning.memory_bytes / record_bytes);
    return {.replay = records - records * 3 / 10, .held_out = records * 3 / 10};
  }
};

}  // namespace neuropulse
