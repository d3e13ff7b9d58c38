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
  if (options.host || options.target || options.port || !options.target_name.empty())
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

// A lesson that has nothing for this network, and only takes the next place in its list.
Taught Skip(const ModelData& old) {
  Taught skipped{old, {}};
  skipped.report.lesson.number = old.lessons.empty() ? 1 : old.lessons.back().number + 1;
  skipped.model.lessons.push_back(skipped.report.lesson);
  return skipped;
}

// Adds what it did to `report`, which may have the other network's part already.
std::shared_ptr<const RelationModel> TeachRelations(const RelationModel& old, Dataset data,
                                                    const Input& input, const LearnOptions& options,
                                                    LessonReport& report) {
  auto [network, own] = Teach(old.network, std::move(data), input.files, options);
  network.lessons.clear();  // A model has one list of them.
  report.lesson.files = std::move(own.lesson.files);
  report.lesson.method = std::move(own.lesson.method);
  report.lesson.relation_classes = std::move(own.lesson.classes);
  report.lesson.forced |= own.lesson.forced;
  report.relations_taught = std::move(own.taught);
  report.relations_remembered = std::move(own.remembered);
  for (const std::string& text : own.objections)
    report.objections.push_back("for relations, " + text);
  for (const std::string& text : own.warnings) report.warnings.push_back("for relations, " + text);
  // One alert opens an incident, so most is not enough.
  const ClassChange& first = report.relations_taught.front();
  if (first.name == old.network.schema.classes[kBenign] && first.alert_rate.after > 0) {
    report.warnings.emplace_back(
        "some records of these harmless relations still alert; if `detect` still reports them, "
        "teach them again or use --allow");
  }
  return std::make_shared<RelationModel>(old.names, std::move(network));
}

// `records` gets those of the lesson, unless it is null.
LearnResult LoadAndTeach(const Model& model, const Input& input, const LearnOptions& options,
                         LessonRecords* records) {
  ChooseMethod(options);  // A wrong option should not wait for a long file.
  const ModelData& old = model.data();
  std::vector<std::string> full;
  LessonData data = model.is_traffic()
                        ? LoadTrafficLesson(old, model.relations().get(), input, options)
                        : LessonData{LoadTableLesson(old, input, options, full)};
  if (data.records && !options.force)
    CheckNewClasses(data.records->schema.classes, old.schema.classes.size());
  if (records != nullptr) {
    *records = {data.records ? LessonCsv(*data.records) : "",
                data.relations ? LessonCsv(*data.relations) : ""};
  }
  auto [taught, report] =
      data.records ? Teach(old, std::move(*data.records), input.files, options) : Skip(old);
  std::shared_ptr<const RelationModel> relations = model.relations();
  if (data.relations)
    relations = TeachRelations(*relations, std::move(*data.relations), input, options, report);
  taught.lessons.back() = report.lesson;
  if (!full.empty()) {
    report.warnings.push_back(
        fmt::format("a column is limited to {} categories, so further values of {} count as one",
                    kMaxCategories, ShortList(full)));
  }
  LearnResult result{.report = std::move(report)};
  if (result.report.objections.empty() || options.force)
    result.model.emplace(std::make_shared<ModelData>(std::move(taught)), std::move(relations));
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
  LessonRecords records;
  LearnResult result =
      LoadAndTeach(SiteModelOf(SiteModelFile(database), database.file()), input, options, &records);
  if (result.model)
    AddLesson(database, result.report.lesson.files, records, result.model->Serialize());
  return result;
}

CalibrateResult Calibrate(const Model& model, const Input& input, const CalibrateOptions& options) {
  const auto data = std::make_shared<ModelData>(model.data());
  double& budget = data->settings.alerts.false_alarms;
  budget = options.false_alarms.value_or(budget);
  CheckSettings(data->settings, "--false-alarms");
  const RunOptions run{options.threads, options.progress};
  CalibrateResult result;
  std::shared_ptr<const RelationModel> relations = model.relations();
  if (model.is_traffic()) {
    const auto copy = relations ? std::make_shared<RelationModel>(*relations) : nullptr;
    result.report = CalibrateOnTraffic(input, options, *data, copy.get());
    // An unchanged copy of the built-in network would keep a later release's from the model.
    if (copy && copy->network.alert_rule != relations->network.alert_rule) relations = copy;
  } else {
    TableRecords source(input, data->schema, TableRecords::kBenignUnlessLabelled, options.progress);
    Dataset rows = LoadRecords(source);
    result.report = CalibrateOnSite(std::move(rows), source.name(), run, *data);
  }
  if (result.report.objections.empty() || options.force) result.model.emplace(data, relations);
  return result;
}

}  // namespace neuropulse
