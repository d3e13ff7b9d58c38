#include "neuropulse/learn.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <memory>
#include <utility>

#include "api/site_model.h"
#include "base/fail.h"
#include "snn/continual/lesson.h"
#include "snn/continual/site_calibration.h"
#include "snn/model/settings.h"
#include "store/lessons.h"
#include "tables/lesson_loader.h"
#include "teaching/class_names.h"
#include "teaching/traffic_calibration.h"
#include "teaching/traffic_lesson.h"

namespace neuropulse {

namespace {

// `full` gets the columns that had no room for more categories.
Dataset LoadTableLesson(const ModelData& model, const Input& input, const LearnOptions& options,
                        std::vector<std::string>& full) {
  if (options.host || options.target || options.port)
    Fail("--host, --target and --port choose flows, and this model scores tables");
  const bool labelled = options.as_class.empty();
  TableRecords source(input, model.schema,
                      labelled ? TableRecords::kLesson : TableRecords::kUnlabelled,
                      options.progress);
  source.ExpectNewCategories();
  const uint16_t label = labelled ? kBenign : source.ClassNamed(options.as_class);
  Dataset data = LoadRecords(source);
  if (!labelled) std::ranges::fill(data.labels, label);
  full = AdoptCategories(source, data);
  return data;
}

// `csv` gets the lesson's records, unless it is null.
LearnResult LoadAndTeach(const Model& model, const Input& input, const LearnOptions& options,
                         std::string* csv) {
  ChooseMethod(options);  // A wrong option should not wait for a long file.
  std::vector<std::string> full;
  Dataset data = model.is_traffic() ? LoadTrafficLesson(model.data(), input, options)
                                    : LoadTableLesson(model.data(), input, options, full);
  if (!options.force) CheckNewClasses(data.schema.classes, model.data().schema.classes.size());
  if (csv != nullptr) *csv = LessonCsv(data);
  auto [taught, report] = Teach(model.data(), std::move(data), input.files, options);
  if (!full.empty()) {
    report.warnings.push_back(
        fmt::format("a column is limited to {} categories, so further values of {} count as one",
                    kMaxCategories, ShortList(full)));
  }
  LearnResult result{.report = std::move(report)};
  if (result.report.objections.empty() || options.force) {
    result.model.emplace(std::make_shared<ModelData>(std::move(taught)), model.relations());
  }
  return result;
}

}  // namespace

LearnResult Learn(const Model& model, const Input& input, const LearnOptions& options) {
  return LoadAndTeach(model, input, options, nullptr);
}

Model SiteModel(const std::string& state_folder) {
  std::error_code ignored;
  if (!std::filesystem::exists(std::filesystem::path(state_folder) / kStoreName, ignored))
    return Model::BuiltIn();
  Database database(state_folder, {});
  return SiteModelOf(SiteModelFile(database), database.file());
}

LearnResult LearnAtSite(const std::string& state_folder, const Input& input,
                        const LearnOptions& options) {
  Database database(state_folder, {});
  LockLessons(database);
  std::string csv;
  LearnResult result =
      LoadAndTeach(SiteModelOf(SiteModelFile(database), database.file()), input, options, &csv);
  if (result.model) AddLesson(database, result.report.lesson.files, csv, result.model->Serialize());
  return result;
}

CalibrateResult Calibrate(const Model& model, const Input& input, const CalibrateOptions& options) {
  const auto data = std::make_shared<ModelData>(model.data());
  double& budget = data->settings.alerts.false_alarms;
  budget = options.false_alarms.value_or(budget);
  CheckSettings(data->settings, "--false-alarms");
  const RunOptions run{options.threads, options.progress};
  CalibrateResult result;
  if (model.is_traffic()) {
    result.report = CalibrateOnTraffic(input, run, *data);
  } else {
    TableRecords source(input, data->schema, TableRecords::kBenignUnlessLabelled, options.progress);
    Dataset rows = LoadRecords(source);
    result.report = CalibrateOnSite(std::move(rows), source.name(), run, *data);
  }
  if (result.report.objections.empty() || options.force)
    result.model.emplace(data, model.relations());
  return result;
}

}  // namespace neuropulse
