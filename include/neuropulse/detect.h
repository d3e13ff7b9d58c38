// Scoring records. Each call streams its input, and throws Error for a bad file.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "neuropulse/energy.h"
#include "neuropulse/input.h"
#include "neuropulse/model.h"
#include "neuropulse/verdict.h"

namespace neuropulse {

// See docs/engine.md.
enum class EngineKind : uint8_t {
  kFast,   // Integers, and a record leaves as soon as its class is sure.
  kFull,   // Integers, and the whole network for every record.
  kFloat,  // The network as it was trained.
};

struct RunOptions {
  size_t threads = 0;  // 0 is all cores.
  ProgressCallback progress = {};
  EngineKind engine = EngineKind::kFast;
};

// Gives `sink` a verdict for each record or flow, in order. It is called from any thread, one call
// at a time. Before a bad row throws, the sink has had every record above it.
void Detect(const Model& model, const Input& input,
            const std::function<void(std::span<const Verdict>)>& sink,
            const RunOptions& options = {});

struct Predictions {
  std::vector<Verdict> verdicts;
  std::vector<float> logits;  // [records, classes]
};

// As Detect on tables, but all at once. The model keeps its engines for the next call, so that one
// with few records is cheap.
Predictions Predict(const Model& model, const Input& input, const RunOptions& options = {});

// As Detect on tables, but gives `sink` only the alerts, each with its reasons. Those take some
// fifty times as long as the verdict.
void Explain(const Model& model, const Input& input, const std::function<void(const Alert&)>& sink,
             const RunOptions& options = {});

struct ClassMetrics {
  std::string name;
  size_t rows = 0;
  double precision = 0;
  double recall = 0;
  double f1 = 0;
  double alert_rate = 0;
};

struct RocPoint {
  double false_alarm_rate = 0;
  double detection_rate = 0;

  bool operator==(const RocPoint&) const = default;
};

// Attack against benign. A figure is absent when the rows that it needs are.
struct BinaryMetrics {
  double accuracy = 0;
  std::optional<double> detection_rate;
  std::optional<double> false_alarm_rate;
  std::optional<double> auc;       // Of the suspicion by class, and of the score by alert.
  std::vector<RocPoint> roc = {};  // Of the same, in a few hundred points from (0, 0) to (1, 1).
};

struct Evaluation {
  size_t rows = 0;
  double accuracy = 0;
  double macro_f1 = 0;     // Over the classes that have rows or were predicted.
  BinaryMetrics by_class;  // A record is flagged if its most probable class is an attack.
  BinaryMetrics by_alert;

  std::vector<ClassMetrics> classes;  // The model's, then those that only the input has.
  size_t known_classes = 0;
  std::vector<std::vector<size_t>> confusion;  // [true class][predicted class]

  Workload workload;  // Empty for the float engine.
};

Evaluation Evaluate(const Model& model, const Input& input, const RunOptions& options = {});

struct Benchmark {
  size_t records = 0;
  size_t threads = 0;
  std::string simd;
  double records_per_second = 0;          // From values in memory to verdicts.
  double reading_records_per_second = 0;  // From the file to values in memory, on one thread.
  // For single records, on one thread.
  double median_seconds = 0;
  double p99_seconds = 0;

  // These two are empty for the float engine.
  Workload workload;
  std::vector<double>
      module_seconds;  // The mean over all records, for each module of the workload.
};

// Scores the first records of the input again and again, for about `seconds`.
Benchmark Bench(const Model& model, const Input& input, double seconds,
                const RunOptions& options = {});

}  // namespace neuropulse
