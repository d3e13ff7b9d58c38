#include "snn/continual/lesson.h"

#include <algorithm>
#include <filesystem>
#include <numeric>
#include <optional>
#include <utility>

#include "snn/continual/anchors.h"
#include "snn/continual/growth.h"
#include "snn/continual/guard.h"
#include "snn/continual/lesson_parts.h"
#include "snn/continual/rehearsal.h"
#include "snn/training/consolidation.h"
#include "snn/training/exit_fit.h"
#include "snn/training/loss.h"
#include "snn/training/memory.h"
#include "snn/training/profile_fit.h"
#include "snn/training/stepper.h"

namespace neuropulse {
namespace {

// A large lesson gets more steps, so that its rows are seen a few times each.
size_t StepCount(const Settings::Learning& settings, size_t rows) {
  constexpr size_t kRecordsForRow = 6;
  constexpr size_t kMostTimesAsLong = 40;
  return std::clamp(rows * kRecordsForRow / settings.batch, settings.steps,
                    kMostTimesAsLong * settings.steps);
}

TaskTrace Practise(const Examples& rows, size_t known, const Method& method,
                   const ProgressCallback& progress, Random& random, ThreadPool& pool,
                   ModelData& model) {
  constexpr double kWarmUp = 0.1;
  const Settings::Learning& settings = model.settings.learning;
  Settings::Training optimizer_settings = model.settings.training;
  optimizer_settings.weight_decay = 0;  // It would wear away what the lesson's rows do not renew.
  Stepper stepper(model, optimizer_settings, pool);
  Protect(method, model, stepper.optimizer());
  const Examples nothing{rows.features};
  std::optional<Anchors> anchors;
  const bool needs_certainty = model.alert_policy == AlertPolicy::kCertainty;
  if (method.replays && needs_certainty) anchors.emplace(model, known, rows, random, pool);
  const Examples& remembered = anchors ? anchors->records() : model.memory.replay;
  Rehearsal rehearsal(rows, method.replays ? remembered : nothing, model);
  const float margin = needs_certainty ? model.alert_rule.threshold : 0;
  Floats first_weights = model.weights;
  const size_t steps = StepCount(settings, rows.size());
  for (size_t step = 0; step < steps; ++step) {
    const double done = (static_cast<double>(step) + 0.5) / static_cast<double>(steps);
    const double rate = std::min(done / kWarmUp, (1 - done) / (1 - kWarmUp));
    const Examples& batch = rehearsal.NextBatch(settings.batch, done, random);
    const auto loss = [&](size_t row, std::span<float> logits, float scale) -> double {
      const size_t origin = rehearsal.Origin(row);
      if (anchors && origin != Rehearsal::kFromLesson) return anchors->Loss(origin, logits, scale);
      return MarginLoss(logits, batch.labels[row], margin, scale);
    };
    stepper.Step(batch, rate * settings.learning_rate, steps - 1 - step, loss);
    if (progress) progress({"learning", step + 1 == steps ? 1 : done, ""});
  }
  return {std::move(first_weights), stepper.Coactivity(), stepper.optimizer().path()};
}

Lesson Describe(const ModelData& old, const Schema& schema, const std::vector<std::string>& files,
                const LearnOptions& options, const LessonReport& report) {
  constexpr size_t kMostFiles = 3;
  Lesson lesson{.number = old.lessons.empty() ? 1 : old.lessons.back().number + 1,
                .method = options.method,
                .new_classes = {schema.classes.begin() + std::ssize(old.schema.classes),
                                schema.classes.end()},
                .forced = options.force && !report.objections.empty()};
  for (size_t i = 0; i < std::min(files.size(), kMostFiles); ++i) {
    lesson.files.push_back(std::filesystem::path(files[i]).filename());
  }
  for (const ClassChange& change : report.taught)
    lesson.classes.push_back({change.name, change.rows});
  for (size_t i = 0; i < schema.features.size(); ++i) {
    lesson.new_categories +=
        schema.features[i].categories.size() - old.schema.features[i].categories.size();
  }
  return lesson;
}

}  // namespace

Taught Teach(const ModelData& old, Dataset data, const std::vector<std::string>& files,
             const LearnOptions& options) {
  const Method method = ChooseMethod(options);
  const size_t known = old.schema.classes.size();
  const size_t classes = data.schema.classes.size();
  ThreadPool pool(Stepper::Threads(old.settings.learning.batch, options.threads), options.progress);
  Random random(options.seed);
  random.Mix(old.lessons.empty() ? 0 : old.lessons.back().number);

  ModelData model = Grow(old, data.schema);
  std::vector<uint32_t> all(data.labels.size());
  std::iota(all.begin(), all.end(), 0);
  const Examples rows = EncodeRows(model.encoder, data, all, pool);
  data = {};
  const Examples all_remembered = Remembered(old.memory);
  Comparison taught{.before = Examine(model, known, rows, pool)};
  Comparison held_out{.before = Examine(model, known, old.memory.held_out, pool)};
  Comparison remembered{.before = Examine(model, known, all_remembered, pool)};

  // A class that the user names overrules an earlier label. Labels in files may simply overlap.
  if (!options.as_class.empty()) ForgetContradicted(rows, model.memory);
  const LessonParts parts = SplitLesson(rows, model, random, pool);
  const TaskTrace trace =
      Practise(parts.training, known, method, options.progress, random, pool, model);
  Consolidate(trace, parts.training, random, model);
  AddToProfile(parts.profile, model);
  AddToReplay(parts.training, random, model);
  FitExits(random, pool, model);
  AddToHeldOut(parts.held_out, random, pool, model);

  taught.after = Examine(model, classes, rows, pool);
  held_out.after = Examine(model, classes, old.memory.held_out, pool);
  remembered.after = Examine(model, classes, all_remembered, pool);
  LessonReport report{.taught = Changes(taught, model.schema),
                      .remembered = Changes(held_out, model.schema),
                      .objections = Objections(held_out, remembered, old, model.schema),
                      .warnings = Shortfalls(taught.after, model)};
  if (model.alert_policy == AlertPolicy::kRarity && Repeats(parts.profile, old.memory.held_out)) {
    report.warnings.emplace_back(
        "the alert threshold rests on these same benign rows, so it is now too low for new ones; "
        "run `calibrate` on other rows");
  }
  report.lesson = Describe(old, model.schema, files, options, report);
  model.lessons.push_back(report.lesson);
  // New rows change what a class is, and a forced lesson accepts its losses.
  model.best_recalls.assign(classes, 0);
  for (size_t id = kBenign + 1; id < known && !report.lesson.forced; ++id) {
    if (taught.before[id].rows == 0)
      model.best_recalls[id] = BestRecall(old, id, remembered.before[id]);
  }
  for (const uint16_t label : rows.labels) ++model.taught_rows[label];
  return {std::move(model), std::move(report)};
}

}  // namespace neuropulse
