#include "snn/training/trainer.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/fail.h"
#include "snn/evaluation/metrics.h"
#include "snn/inference/engine.h"
#include "snn/inference/observe.h"
#include "snn/kernels/rowwise.h"
#include "snn/model/softmax.h"
#include "snn/training/calibration.h"
#include "snn/training/consolidation.h"
#include "snn/training/exit_fit.h"
#include "snn/training/memory.h"
#include "snn/training/profile_fit.h"
#include "snn/training/sampling.h"
#include "snn/training/schedule.h"
#include "snn/training/stepper.h"

namespace neuropulse {
namespace {

// A round is one pass over the rows, within limits that make one recipe fit small and huge tables.
constexpr size_t kFewestStepsInRound = 32;

constexpr size_t kSmallestBatch = 16;

// What favouring rare classes may cost in validation accuracy.
constexpr double kAccuracyForBalance = 0.001;

// The model's outputs for the validation rows.
class Validation {
 public:
  Validation(const Examples& examples, MatrixBuffer logits, const Schema& schema)
      : labels_(examples.labels), logits_(std::move(logits)), classes_(schema.classes) {}

  // The Brier score. Cross-entropy has no bound, so one or two hopeless rows would steer it.
  double Loss(std::span<const float> shifts) const {
    double loss = 0;
    ForEachRow(shifts, [&](std::span<float> row, uint16_t label) {
      Softmax(row);
      row[label] -= 1;
      loss += SumOfSquares(row);
    });
    return loss / static_cast<double>(labels_.size());
  }

  Evaluation Evaluate(std::span<const float> shifts) const {
    Scoreboard board;
    ForEachRow(shifts, [&](std::span<float> row, uint16_t label) {
      board.Add({.class_id = Weigh(row, 0).class_id}, label);
    });
    return board.Summarize(classes_, classes_.size());
  }

 private:
  template <typename Visitor>
  void ForEachRow(std::span<const float> shifts, const Visitor& visit) const {
    std::vector<float> row(classes_.size());
    for (size_t i = 0; i < labels_.size(); ++i) {
      std::ranges::transform(logits_.Rows(i, 1)[0], shifts, row.begin(), std::plus());
      visit(row, labels_[i]);
    }
  }

  std::span<const uint16_t> labels_;
  MatrixBuffer logits_;
  std::span<const std::string> classes_;
};

// Logit shifts that undo a share of the sampler's boosts.
std::vector<float> Undo(std::span<const double> boosts, double share) {
  std::vector<float> shifts;
  for (const double boost : boosts) shifts.push_back(static_cast<float>(-share * std::log(boost)));
  return shifts;
}

// Balanced sampling teaches the rare classes, and also makes them seem more common than they are.
// Undoes as little of that as keeps the accuracy near its best.
std::vector<float> ChoosePriorShifts(const Validation& validation, std::span<const double> boosts) {
  constexpr int kSteps = 4;
  std::vector<double> accuracies;
  for (int step = 0; step <= kSteps; ++step) {
    accuracies.push_back(validation.Evaluate(Undo(boosts, 1.0 * step / kSteps)).accuracy);
  }
  const double enough = std::ranges::max(accuracies) - kAccuracyForBalance;
  int step = 0;
  while (accuracies[step] < enough) ++step;
  return Undo(boosts, 1.0 * step / kSteps);
}

size_t BatchSize(const Settings::Training& settings, size_t rows) {
  return std::min(settings.batch, std::max(kSmallestBatch, rows / kFewestStepsInRound));
}

TaskTrace Fit(const Examples& training, const Examples& held_out, const TrainOptions& options,
              Random& random, ThreadPool& pool, ModelData& model) {
  const Settings::Training& settings = model.settings.training;
  const size_t batch_size = BatchSize(settings, training.size());
  const size_t steps =
      std::max(kFewestStepsInRound, std::min(training.size(), settings.round_records) / batch_size);
  Stepper stepper(model, settings, pool);
  BalancedSampler sampler(training.labels, model.schema.classes.size(), settings.balance);
  Schedule schedule(settings, steps);
  const auto validate = [&] {
    return Validation(held_out, Logits(model, held_out, pool, EngineKind::kFull), model.schema);
  };

  Examples batch{training.features};
  TaskTrace trace{.first_weights = model.weights};
  Floats best = model.weights;
  std::string note;
  while (!schedule.done()) {
    Round round{.number = schedule.rounds_done() + 1};
    for (size_t step = 0; step < steps; ++step) {
      batch.Clear();
      for (size_t i = 0; i < batch_size; ++i) batch.Append(training, sampler.Next(random));
      DropValues(settings.dropout, random, batch.codes);
      round.training_loss += stepper.Step(batch, schedule.LearningRate(step), steps - 1 - step) /
                             static_cast<double>(steps);
      if (options.progress) options.progress({"training", schedule.Fraction(step + 1), note});
    }
    const Validation validation = validate();
    round.validation_loss = validation.Loss(Undo(sampler.boosts(), 1));
    round.validation_accuracy = validation.Evaluate(Undo(sampler.boosts(), 1)).accuracy;
    if (schedule.EndRound(round.validation_loss)) {
      best = model.weights;
      trace.coactivity = stepper.Coactivity();
      trace.path = stepper.optimizer().path();
    }
    if (options.on_round) options.on_round(round);
    note = fmt::format("validation {:.2f}%", 100 * round.validation_accuracy);
  }

  model.weights = best;
  const Validation validation = validate();
  const std::vector<float> shifts = ChoosePriorShifts(validation, sampler.boosts());
  const std::span<float> bias =
      model.MakeNetwork().layout().Find("head.bias").Vector(model.weights);
  std::ranges::transform(bias, shifts, bias.begin(), std::plus());
  const Evaluation evaluation = validation.Evaluate(shifts);
  model.training.rounds = schedule.rounds_done();
  model.training.records_seen = schedule.rounds_done() * steps * batch_size;
  model.training.validation_accuracy = evaluation.accuracy;
  model.training.validation_macro_f1 = evaluation.macro_f1;
  return trace;
}

// `examples` were encoded from `rows`.
void DropPrivate(std::span<const uint32_t> rows, size_t first_private, Examples& examples) {
  if (first_private == SIZE_MAX) return;
  Examples kept{examples.features};
  for (size_t i = 0; i < rows.size(); ++i) {
    if (rows[i] < first_private) kept.Append(examples, i);
  }
  examples = std::move(kept);
}

}  // namespace

ModelData TrainModel(Dataset data, const TrainOptions& options, AlertPolicy policy) {
  const size_t classes = data.schema.classes.size();
  Random random(options.seed);
  const Split split = SplitRows(data.labels, classes, options.settings.training.validation, random);
  ThreadPool pool(Stepper::Threads(BatchSize(options.settings.training, split.training.size()),
                                   options.threads),
                  options.progress);
  ModelData model{.settings = options.settings,
                  .schema = data.schema,
                  .encoder = Encoder::Fit(options.settings.encoder, data, split.training, pool),
                  .training = {.seed = options.seed,
                               .class_rows = std::vector<size_t>(classes),
                               .validation_rows = split.validation.size()},
                  .alert_policy = policy};
  for (const uint16_t label : data.labels) ++model.training.class_rows[label];
  model.weights = model.MakeNetwork().InitialWeights(random);
  model.importance = Importance::Zero(model.weights.size());

  Examples training = EncodeRows(model.encoder, data, split.training, pool);
  Examples held_out = EncodeRows(model.encoder, data, split.validation, pool);
  const size_t first_private = data.first_private;
  data = {};
  // A handful of rows leaves none to hold out.
  const TaskTrace trace =
      Fit(training, held_out.size() > 0 ? held_out : training, options, random, pool, model);
  Consolidate(trace, training, random, model);
  AddToProfile(training.OfClass(kBenign), model);
  DropPrivate(split.training, first_private, training);
  DropPrivate(split.validation, first_private, held_out);
  if (std::ranges::count(training.labels, kBenign) == 0)
    Fail("a model must remember some benign rows, and all of these are private");
  if (policy == AlertPolicy::kCertainty) model.alert_rule.threshold = kFirstCertaintyThreshold;
  AddToReplay(training, random, model);
  FitExits(random, pool, model);
  AddToHeldOut(held_out, random, pool, model);
  return model;
}

}  // namespace neuropulse
