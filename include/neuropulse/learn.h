// Training a model, and changing a trained one with none of the data that it was trained on.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>
#include "neuropulse/flows.h"
#include "neuropulse/input.h"
#include "neuropulse/model.h"
#include "neuropulse/settings.h"

namespace neuropulse {

struct Round {
  size_t number = 0;           // From 1.
  double training_loss = 0;    // Cross-entropy.
  double validation_loss = 0;  // The Brier score.
  double validation_accuracy = 0;
};

struct TrainOptions {
  // The files are labelled flow logs, not tables. Then start the settings from TrafficPreset.
  bool is_traffic = false;
  std::vector<std::string> private_files;  // More such logs, of which the model keeps no row.
  ColumnOptions columns;                   // For tables.
  Settings settings;
  uint64_t seed = 1;
  size_t threads = 0;  // 0 is all cores.

  // Each may be empty.
  std::function<void(const InputSummary&)> on_input;
  std::function<void(const Round&)> on_round;
  ProgressCallback progress;
};

// The same input, options and CPU give the same model. Throws Error for bad input or settings.
Model Train(const Input& input, const TrainOptions& options = {});

// `model`, which is one of traffic, with a new network for relations. The input is labelled tables
// with the columns of `flows --relations`, and the settings start from RelationPreset. `names` is a
// folder of lists to learn familiar names from; without it, those of `model` stay.
Model TrainRelations(const Model& model, const Input& input, const std::string& names,
                     const TrainOptions& options);

// The first is the default, and the others are for comparison. See docs/learning.md.
inline constexpr std::array<std::string_view, 6> kLearningMethods = {
    "hsc+replay", "replay", "hsc", "ewc", "si", "finetune"};

struct LearnOptions {
  std::string as_class = {};  // The class of every row. Empty means that the files have labels.
  // These choose among the flows of traffic. `host` is their source or, if it began none, their
  // target.
  std::optional<Address> host = {};
  std::optional<Address> target = {};
  std::optional<uint16_t> port = {};
  std::string method = std::string(kLearningMethods[0]);
  std::optional<double> strength = {};  // Lambda of the method's penalty.
  // Gives a model even if the guard objects, or a new class's name looks like a mistake.
  bool force = false;
  uint64_t seed = 1;
  size_t threads = 0;  // 0 is all cores.
  ProgressCallback progress = {};
  std::string target_name = {};   // Chooses the traffic for this name, and for those under it.
  std::vector<Subnet> home = {};  // As in IncidentOptions.
};

struct Change {
  double before = 0;
  double after = 0;
};

// What a lesson did to some rows of one class.
struct ClassChange {
  std::string name;
  size_t rows = 0;
  Change recall;
  Change alert_rate;
};

struct LessonReport {
  Lesson lesson;
  std::vector<ClassChange> taught;      // On the lesson's own rows.
  std::vector<ClassChange> remembered;  // On earlier rows that were never trained on.
  // Both may quote the input.
  std::vector<std::string> objections;  // The guard's.
  std::vector<std::string> warnings;
  // As `taught` and `remembered`, for the network of relations.
  std::vector<ClassChange> relations_taught = {};
  std::vector<ClassChange> relations_remembered = {};
};

struct LearnResult {
  std::optional<Model> model;  // Absent if the guard objects, unless forced.
  LessonReport report;
};

// The same model, input, options and CPU give the same result. Throws Error for bad input.
LearnResult Learn(const Model& model, const Input& input, const LearnOptions& options = {});

// The built-in model with the lessons in a site's store, if that folder has one. Throws Error.
Model SiteModel(const std::string& state_folder);
// Teaches that model, and adds the lesson to the store. Calls from several processes take turns.
LearnResult LearnAtSite(const std::string& state_folder, const Input& input,
                        const LearnOptions& options = {});

struct CalibrateOptions {
  std::optional<double> false_alarms = {};  // The budget. The default is the model's.
  size_t threads = 0;
  ProgressCallback progress = {};
  bool force = false;             // Gives a model even if its threshold hides attacks.
  std::vector<Subnet> home = {};  // As in IncidentOptions.
};

// For traffic, rows are flows, and a false alarm is a false incident.
struct CalibrationReport {
  bool is_traffic = false;
  size_t benign_rows = 0;
  size_t attack_rows = 0;  // Labelled as such, and so left out.
  double budget = 0;
  Change threshold;
  Change false_alarm_rate;              // On those benign rows.
  std::vector<ClassChange> remembered;  // On earlier attack rows that were never trained on.
  std::vector<std::string> objections;  // One, if the threshold hides attacks.
  std::vector<std::string> warnings;
  // As `threshold` and `remembered`, for the network of relations.
  std::optional<Change> relation_threshold = {};
  std::vector<ClassChange> relations_remembered = {};
};

struct CalibrateResult {
  std::optional<Model> model;  // Absent if there is an objection, unless forced.
  CalibrationReport report;
};

// Sets the alert threshold from a site's benign records. Rows without a label count as benign.
// Throws Error for bad input, and for too few rows.
CalibrateResult Calibrate(const Model& model, const Input& input,
                          const CalibrateOptions& options = {});

}  // namespace neuropulse
