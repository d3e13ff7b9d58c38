#include "snn/model/state_file.h"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "base/fail.h"
#include "io/json.h"
#include "snn/model/tensor_file.h"

namespace neuropulse {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ClassCount, name, rows)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Lesson, number, files, method, classes, new_classes,
                                                new_categories, forced, relation_classes)

namespace {

constexpr size_t kHistoryBytes = 32768;
constexpr float kHighestAmount = 1e30F;  // Sums of such values are still finite.

constexpr std::array<std::pair<const char*, Floats Importance::*>, 3> kImportances = {
    {{"importance.hebbian.", &Importance::hebbian},
     {"importance.fisher.", &Importance::fisher},
     {"importance.path.", &Importance::path}}};

constexpr std::array<std::pair<const char*, Tail AlertRule::*>, 2> kTails = {
    {{"alerts.suspicion", &AlertRule::attack_log_odds}, {"alerts.distance", &AlertRule::distance}}};

void CheckAmounts(std::span<const float> values, const std::string& name) {
  if (!std::ranges::all_of(values,
                           [](float value) { return value >= 0 && value < kHighestAmount; })) {
    Fail("tensor '{}' holds a value that is out of range", name);
  }
}

std::vector<float> ReadAmounts(const Safetensors& file, const std::string& name,
                               const std::vector<size_t>& shape) {
  CheckShape(file, name, shape);
  std::vector<float> values = file.Values<float>(name);
  CheckAmounts(values, name);
  return values;
}

// Importances span many orders of magnitude and need few digits, so they are stored as the upper
// half of a float.
void WriteImportance(const ModelData& model, const Layout& layout, Safetensors& file) {
  for (const auto& [prefix, values] : kImportances) {
    for (const Tensor& tensor : layout.tensors()) {
      std::vector<uint16_t> halves;
      for (const float value : tensor.Packed(model.importance.*values)) {
        halves.push_back((std::bit_cast<uint32_t>(value) + 0x8000) >> 16);
      }
      file.Add<uint16_t>(prefix + tensor.name, ShapeOf(tensor), halves);
    }
  }
}

Importance ReadImportance(const Safetensors& file, const Layout& layout) {
  Importance importance = Importance::Zero(layout.size());
  for (const auto& [prefix, values] : kImportances) {
    for (const Tensor& tensor : layout.tensors()) {
      const std::string name = prefix + tensor.name;
      CheckShape(file, name, ShapeOf(tensor));
      std::vector<float> packed(tensor.size());
      std::ranges::transform(file.Values<uint16_t>(name), packed.begin(),
                             [](uint32_t half) { return std::bit_cast<float>(half << 16); });
      CheckAmounts(packed, name);
      tensor.Unpack(packed, importance.*values);
    }
  }
  return importance;
}

// Unused room is written too, with a count of zero.
void WriteExamples(Examples examples, size_t room, const std::string& name, Safetensors& file) {
  NP_ASSERT(examples.size() <= room);
  examples.codes.resize(room * examples.features);
  examples.labels.resize(room);
  examples.counts.resize(room);
  file.Add<Code>(name + ".codes", {room, examples.features}, examples.codes);
  file.Add<uint16_t>(name + ".labels", {room}, examples.labels);
  file.Add<float>(name + ".counts", {room}, examples.counts);
}

Examples ReadExamples(const Safetensors& file, size_t room, const std::string& name,
                      const Schema& schema) {
  const size_t features = schema.features.size();
  CheckShape(file, name + ".codes", {room, features});
  CheckShape(file, name + ".labels", {room});
  const Examples stored{features, file.Values<Code>(name + ".codes"),
                        file.Values<uint16_t>(name + ".labels"),
                        ReadAmounts(file, name + ".counts", {room})};
  Examples examples{features};
  for (size_t row = 0; row < room; ++row) {
    if (stored.counts[row] == 0) continue;
    const bool known = std::ranges::equal(stored[row], schema.features, std::less(), {}, CodeCount);
    if (!known || stored.labels[row] >= schema.classes.size()) {
      Fail("'{}' holds a code or a class that the model does not have", name);
    }
    examples.Append(stored, row);
  }
  return examples;
}

void WriteAlerts(const ModelData& model, Safetensors& file) {
  std::vector<float> counts;
  for (const BenignProfile::Histogram& prototype : model.profile.prototypes()) {
    counts.insert(counts.end(), prototype.begin(), prototype.end());
  }
  file.Add<float>("alerts.profile",
                  {model.profile.prototypes().size(), model.profile.bins().size()}, counts);
  for (const auto& [prefix, member] : kTails) {
    const Tail& tail = model.alert_rule.*member;
    file.Add<float>(fmt::format("{}.values", prefix), {Tail::kKnots}, tail.values);
    file.Add<float>(fmt::format("{}.surprises", prefix), {Tail::kKnots}, tail.surprises);
    file.Add<float>(fmt::format("{}.slope", prefix), {1}, {&tail.slope, 1});
  }
  file.Add<float>("alerts.threshold", {1}, {&model.alert_rule.threshold, 1});
}

BenignProfile ReadProfile(const Safetensors& file, const ModelData& model) {
  const Bins bins(model.schema.features);
  const std::vector<float> counts =
      ReadAmounts(file, "alerts.profile", {model.settings.alerts.prototypes, bins.size()});
  std::vector<BenignProfile::Histogram> prototypes;
  for (size_t first = 0; first < counts.size(); first += bins.size()) {
    prototypes.emplace_back(&counts[first], &counts[first] + bins.size());
  }
  return {bins, std::move(prototypes)};
}

AlertRule ReadAlertRule(const Safetensors& file) {
  AlertRule rule{.threshold = ReadAmounts(file, "alerts.threshold", {1})[0]};
  for (const auto& [prefix, member] : kTails) {
    Tail& tail = rule.*member;
    for (const auto& [part, knots] :
         {std::pair{"values", &tail.values}, {"surprises", &tail.surprises}}) {
      const std::string name = fmt::format("{}.{}", prefix, part);
      CheckShape(file, name, {Tail::kKnots});
      std::ranges::copy(ReadFinite(file, name), knots->begin());
      if (!std::ranges::is_sorted(*knots)) Fail("the values of tensor '{}' fall", name);
    }
    tail.slope = ReadAmounts(file, fmt::format("{}.slope", prefix), {1})[0];
  }
  return rule;
}

std::string ExitName(size_t exit, std::string_view part) {
  return fmt::format("exits.{}.{}", exit, part);
}

void WriteExits(std::span<const Exit> exits, Safetensors& file) {
  for (size_t i = 0; i < exits.size(); ++i) {
    const auto& [steps, weights, bias, margin] = exits[i];
    file.Add<float>(ExitName(i, "weight"), {weights.size() / bias.size(), bias.size()}, weights);
    file.Add<float>(ExitName(i, "bias"), {bias.size()}, bias);
    file.Add<float>(ExitName(i, "margin"), {1}, {&margin, 1});
  }
}

// `exits` come in with their shapes.
void ReadExits(const Safetensors& file, std::span<Exit> exits) {
  for (size_t i = 0; i < exits.size(); ++i) {
    auto& [steps, weights, bias, margin] = exits[i];
    CheckShape(file, ExitName(i, "weight"), {weights.size() / bias.size(), bias.size()});
    CheckShape(file, ExitName(i, "bias"), {bias.size()});
    weights = ReadFinite(file, ExitName(i, "weight"));
    bias = ReadFinite(file, ExitName(i, "bias"));
    margin = ReadAmounts(file, ExitName(i, "margin"), {1})[0];
  }
}

// The oldest lessons make way for new ones. The totals for each class stay.
void WriteHistory(const ModelData& model, Safetensors& file) {
  nlohmann::json history = {{"calibrated_on_site", model.calibrated_on_site},
                            {"calibration_flows", model.calibration_rows},
                            {"taught_rows", model.taught_rows},
                            {"lessons", model.lessons}};
  if (!model.best_recalls.empty()) history["best_recalls"] = model.best_recalls;
  // A file's name need not be UTF-8.
  const auto dump = [&] {
    return history.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  };
  std::string text = dump();
  for (; text.size() > kHistoryBytes && history["lessons"].size() > 1; text = dump()) {
    history["lessons"].erase(0);
  }
  std::vector<uint8_t> bytes(text.begin(), text.end());
  bytes.resize(std::max(bytes.size(), kHistoryBytes), ' ');
  file.Add<uint8_t>("history", {bytes.size()}, bytes);
}

void ReadHistory(const Safetensors& file, ModelData& model) {
  const std::vector<uint8_t> bytes = file.Values<uint8_t>("history");
  const nlohmann::json history = ParseJson(std::string(bytes.begin(), bytes.end()));
  history.at("calibrated_on_site").get_to(model.calibrated_on_site);
  history.at("calibration_flows").get_to(model.calibration_rows);
  history.at("taught_rows").get_to(model.taught_rows);
  history.at("lessons").get_to(model.lessons);
  model.best_recalls = history.value("best_recalls", std::vector<double>());
  if (std::ranges::any_of(model.best_recalls, [](double r) { return r < 0 || r > 1; }))
    Fail("a recall in its history is out of range");
  if (model.taught_rows.size() != model.schema.classes.size()) {
    Fail("its row counts do not match its classes");
  }
}

}  // namespace

void WriteState(const ModelData& model, Safetensors& file) {
  WriteImportance(model, model.MakeNetwork().layout(), file);
  WriteExamples(model.memory.replay, model.Room().replay, "memory.replay", file);
  WriteExamples(model.memory.held_out, model.Room().held_out, "memory.held_out", file);
  WriteExits(model.exits, file);
  WriteAlerts(model, file);
  WriteHistory(model, file);
}

void ReadState(const Safetensors& file, ModelData& model) {
  model.importance = ReadImportance(file, model.MakeNetwork().layout());
  model.memory = {ReadExamples(file, model.Room().replay, "memory.replay", model.schema),
                  ReadExamples(file, model.Room().held_out, "memory.held_out", model.schema)};
  if (std::ranges::count(model.memory.replay.labels, kBenign) == 0) {
    Fail("its memory has no benign record");
  }
  ReadExits(file, model.exits);
  model.profile = ReadProfile(file, model);
  model.alert_rule = ReadAlertRule(file);
  ReadHistory(file, model);
}

}  // namespace neuropulse
