#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "neuropulse/input.h"
#include "neuropulse/settings.h"

namespace neuropulse {

struct TrainingSummary {
  uint64_t seed = 0;
  std::vector<size_t> class_rows;  // With the validation rows.
  size_t validation_rows = 0;
  size_t rounds = 0;
  size_t records_seen = 0;  // With repeats.
  double validation_accuracy = 0;
  double validation_macro_f1 = 0;
};

// One call of Learn.
struct Lesson {
  size_t number = 0;               // From 1.
  std::vector<std::string> files;  // The first few, without their folders.
  std::string method;
  std::vector<ClassCount> classes;  // Those that it had rows of.
  std::vector<std::string> new_classes;
  size_t new_categories = 0;
  bool forced = false;  // It was kept although the guard objected.
  // As `classes`, for the network of relations. A network without rows was left as it was.
  std::vector<ClassCount> relation_classes = {};

  bool operator==(const Lesson&) const = default;
};

struct Calibration {
  float threshold = 0;     // A higher score is an alert.
  size_t benign_rows = 0;  // Or flows, behind the threshold.
  bool from_site = false;  // Calibrate gave those rows.
};

struct NetworkInfo {
  Settings settings;
  std::vector<ColumnUse> columns;    // The features, then the label.
  std::vector<std::string> classes;  // Benign first.
  size_t input_neurons = 0;
  size_t parameters = 0;
  TrainingSummary training;
  Calibration calibration;
  std::vector<size_t> taught_rows;      // For each class, over all lessons.
  std::vector<size_t> remembered_rows;  // For each class, with those that are held out.
};

// It describes the network for flows or rows, and then the rest of the model.
struct ModelInfo : NetworkInfo {
  int format_version = 0;
  bool is_traffic = false;
  std::vector<Lesson> lessons = {};           // The latest, oldest first.
  std::optional<NetworkInfo> relations = {};  // The second network of a model of traffic.
  bool has_own_relations = false;  // Otherwise it follows the built-in model of each release.
};

struct ModelData;
struct RelationModel;
class SpareEngines;

// A trained model. It never changes, copies share it, and any number of threads may use it at once.
class Model {
 public:
  // A model of traffic without a network for relations gets the built-in one.
  explicit Model(std::shared_ptr<const ModelData> data,
                 std::shared_ptr<const RelationModel> relations = {});

  // Throws Error for a file that is cut, altered, newer or not a model.
  static Model Load(const std::string& path);

  // The same for the bytes of a file, which `name` names in errors.
  static Model Parse(std::string_view bytes, std::string_view name);

  // The model of traffic that comes with the program. See docs/model-card.md.
  static Model BuiltIn();

  // The file appears whole or not at all. Throws Error.
  void Save(const std::string& path) const;
  std::string Serialize() const;

  ModelInfo Info() const;
  // Whether it scores captures and flow logs. Any other model scores tables.
  bool is_traffic() const;

  // These three are for the library's own use.
  const ModelData& data() const { return *data_; }
  const std::shared_ptr<const RelationModel>& relations() const { return relations_; }
  SpareEngines& spares() const { return *spares_; }

 private:
  bool has_own_relations() const;

  std::shared_ptr<const ModelData> data_;
  std::shared_ptr<const RelationModel> relations_;  // Null for a model of tables.
  std::shared_ptr<SpareEngines> spares_;
};

}  // namespace neuropulse
