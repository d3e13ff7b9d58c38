#include "neuropulse/detect.h"

#include "base/fail.h"
#include "neuropulse/incidents.h"
#include "neuropulse/input.h"
#include "outputs/report.h"
#include "outputs/verdicts.h"
#include "pipeline/pipeline.h"
#include "snn/evaluation/metrics.h"
#include "snn/inference/explainer.h"
#include "snn/inference/scheduler.h"
#include "tables/table_records.h"

namespace neuropulse {
namespace {

Evaluation EvaluateTraffic(const ModelData& model, const Input& input, const RunOptions& options) {
  FlowLabels labels(model.schema.classes, input.benign);
  Scoreboard board;
  Workload workload;
  TapPipeline(
      &model, input, &labels, options,
      [&](const Finding& finding, auto /*record*/) {
        const FlowUpdate& update = finding.update;
        if (update.is_last && update.label != kUnlabelled) board.Add(finding.verdict, update.label);
      },
      &workload);
  labels.Require(NameOf(input), "");
  Evaluation evaluation = board.Summarize(labels.Names(), model.schema.classes.size());
  if (evaluation.rows == 0)
    Fail("{}: all of its labels say that the flow was not verified", NameOf(input));
  evaluation.workload = std::move(workload);
  return evaluation;
}

}  // namespace

void Detect(const Model& model, const Input& input,
            const std::function<void(std::span<const Verdict>)>& sink, const RunOptions& options) {
  if (model.is_traffic()) {
    const Findings findings = FindIncidents(
        model, input,
        {.run = options,
         .on_flow = [&](const Flow& /*flow*/, const Verdict& verdict) { sink({&verdict, 1}); }});
    if (findings.failure) std::rethrow_exception(findings.failure);
    return;
  }
  TableRecords records(input, model.data().schema, TableRecords::kUnlabelled, options.progress);
  ScoreStream(model.data(), records, options, [&](const Scored& scored) { sink(scored.verdicts); });
}

Predictions Predict(const Model& model, const Input& input, const RunOptions& options) {
  const Schema& schema = model.data().schema;
  TableRecords records(input, schema, TableRecords::kUnlabelled, options.progress);
  Predictions all;
  if (input.frame != nullptr) {
    all.verdicts.reserve(input.frame->rows);
    all.logits.reserve(input.frame->rows * schema.classes.size());
  }
  const auto append = [&](const Scored& scored) {
    all.verdicts.insert(all.verdicts.end(), scored.verdicts.begin(), scored.verdicts.end());
    for (size_t i = 0; i < scored.logits.rows; ++i)
      all.logits.insert(all.logits.end(), scored.logits[i].begin(), scored.logits[i].end());
  };
  ScoreStream(model.data(), records, options, append, {.spares = &model.spares()});
  return all;
}

void Explain(const Model& model, const Input& input, const std::function<void(const Alert&)>& sink,
             const RunOptions& options) {
  TableRecords records(input, model.data().schema, TableRecords::kUnlabelled, options.progress);
  size_t row = 0;
  const auto pass_on = [&](const Scored& scored) {
    for (size_t i = 0; i < scored.verdicts.size(); ++i) {
      ++row;
      if (scored.verdicts[i].alert) sink({row, scored.verdicts[i], scored.reasons[i]});
    }
  };
  ScoreStream(model.data(), records, options, pass_on, {.alerts = Alerts::kExplained});
}

void WriteDetections(const Model& model, const Input& input, DetectFormat format, OutputFile& file,
                     const RunOptions& options) {
  const ModelData& data = model.data();

  TableRecords records(input, data.schema, TableRecords::kUnlabelled, options.progress);
  if (format == DetectFormat::kText) {
    VerdictSummary summary(data.schema.classes);
    ScoreStream(data, records, options, [&](const Scored& scored) { summary.Add(scored); });
    Explainer explainer(data, options.engine);
    file.Write(summary.Text([&](auto record) { return explainer.Explain(record, records); }));
  } else {
    const Alerts alerts = format == DetectFormat::kCsv ? Alerts::kPlain : Alerts::kExplained;
    VerdictCsv csv(data.schema.classes, alerts);
    ScoreStream(data, records, options,
                [&](const Scored& scored) { file.Write(csv.Lines(scored)); }, {.alerts = alerts});
    file.Write(csv.Lines({}));  // The header, if there were no rows.
  }
  file.Commit();
}

Evaluation Evaluate(const Model& model, const Input& input, const RunOptions& options) {
  if (model.is_traffic()) return EvaluateTraffic(model.data(), input, options);
  const Schema& schema = model.data().schema;
  TableRecords records(input, schema, TableRecords::kLabelled, options.progress);
  Scoreboard board;
  Workload workload;
  ScoreStream(model.data(), records, options,
              [&](const Scored& scored) {
                for (size_t i = 0; i < scored.labels.size(); ++i)
                  board.Add(scored.verdicts[i], scored.labels[i]);
              },
              {.workload = &workload});
  Evaluation evaluation = board.Summarize(records.Classes(), schema.classes.size());
  if (evaluation.rows == 0) Fail("{}: there are no rows of data", records.name());
  evaluation.workload = std::move(workload);
  return evaluation;
}

}  // namespace neuropulse
