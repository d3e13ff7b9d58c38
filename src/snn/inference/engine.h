#pragma once

#include <memory>
#include <span>
#include <vector>

#include "neuropulse/detect.h"
#include "snn/model/model_data.h"

namespace neuropulse {

class IntegerNetwork;
class Laps;

// Inference on one thread. It takes all its memory when it is made. A record's verdict is the same
// whatever records come with it.
class Engine {
 public:
  // `model` must outlive the engine.
  explicit Engine(const ModelData& model, EngineKind kind = EngineKind::kFast);
  ~Engine();
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;

  // records: [any number, features]. `logits` gets theirs, if it has any rows.
  void Score(ConstMatrix records, std::span<Verdict> verdicts, Matrix logits = {});
  void Score(Codes records, std::span<Verdict> verdicts);
  void Logits(Codes records, Matrix logits);

  // From now on the integer engines add their work, or their time, to these. Null stops that.
  void CountInto(Workload* workload) { workload_ = workload; }
  void TimeInto(Laps* laps) { laps_ = laps; }

 private:
  void Judge(Codes records, std::span<Verdict> verdicts, Matrix logits);
  void CountAlerts(Operations& operations) const;

  const ModelData& model_;
  size_t tile_;
  std::unique_ptr<IntegerNetwork> integer_;  // One of these two.
  std::unique_ptr<Network> floats_;
  BenignProfile::Scratch profile_scratch_;
  std::vector<Code> codes_;
  MatrixBuffer logits_;
  Workload* workload_ = nullptr;
  Laps* laps_ = nullptr;
};

Evidence Weigh(std::span<const float> logits, float distance);

}  // namespace neuropulse
