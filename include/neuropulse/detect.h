// Scoring records. Each call streams its input, and throws Error for a bad file.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>
#include "neuropulse/input.h"
#include "neuropulse/model.h"

namespace neuropulse {

struct Verdict {
  uint16_t class_id = 0;      // The most probable class, as an index into ModelInfo::classes.
  bool alert = false;         // With the benign class, this is an unknown attack.
  float score = 0;            // From 0, rising with suspicion. See docs/alerts.md.
  float attack_log_odds = 0;  // The classifier's part alone: its log-odds of an attack.

  bool operator==(const Verdict&) const = default;
};

// A feature that drove an alert. The texts come from the input, so they may need Printable().
struct Reason {
  std::string feature;
  std::string value;
  std::string usual;      // In benign records: "1 to 60", or the common categories.
  std::string typical;    // Their median, or their most common category.
  bool is_usual = false;  // The value is among the usual ones, though not typical.
};

struct Alert {
  size_t row = 0;  // From 1, through all files.
  Verdict verdict;
  std::vector<Reason> reasons;  // The strongest first.
};

// The last three are NeuroBench's Effective_ACs, Effective_MACs and Dense.
struct Operations {
  double spikes = 0;
  double neuron_updates = 0;
  double effective_acs = 0;   // Additions of a weight that is not zero, caused by a spike.
  double effective_macs = 0;  // Products of two values, of which neither is zero.
  double dense = 0;           // The additions and products if nothing were zero.

  Operations& operator+=(const Operations& other);
  Operations operator/(double divisor) const;
  bool operator==(const Operations&) const = default;
};

// Totals over the records of a run.
struct Workload {
  struct Module {
    std::string name;
    Operations operations;
  };
  struct EarlyExit {
    size_t steps = 0;  // That ran before it.
    size_t records = 0;
  };

  size_t records = 0;
  std::vector<Module> modules;
  std::vector<EarlyExit> exits;

  Operations PerRecord() const;
  // `other` is of the same model. An empty workload takes any.
  Workload& operator+=(const Workload& other);
};

// Picojoules for each kind of event.
struct Hardware {
  std::string name;
  double add_pj = 0;
  double mac_pj = 0;
  double active_update_pj = 0;  // Of a neuron that spikes, with the spike.
  double idle_update_pj = 0;
  std::string leaves_out;  // Besides what every estimate does.
};

std::vector<Hardware> KnownHardware();

// One of those by its name, or else a TOML file. Throws Error.
Hardware LoadHardware(const std::string& name_or_path);

// An estimate by Eq. 18: counted events times constants. Nothing is measured.
double Joules(const Operations& operations, const Hardware& hardware);

struct EnergyOptions {
  std::vector<Hardware> hardware = KnownHardware();
  double records_per_second = 2381;  // For watts. This is the paper's.
};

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
  std::optional<double> auc;       // Of the attack log-odds by class, and of the score by alert.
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
