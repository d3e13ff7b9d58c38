#include "neuropulse/detect.h"

#include "base/fail.h"
#include "base/thread_pool.h"
#include "engine/stream.h"
#include "evaluation/metrics.h"
#include "neuropulse/report.h"
#include "report/verdicts.h"
#include "tables/table_records.h"

namespace neuropulse {

void Detect(const Model& model, const Input& input,
            const std::function<void(std::span<const Verdict>)>& sink, const RunOptions& options) {
  TableRecords records(input, model.data().schema, TableRecords::kUnlabelled, options.progress);
  ScoreStream(model.data(), records, ThreadCount(options.threads),
              [&](auto verdicts, auto /*labels*/) { sink(verdicts); });
}

void WriteDetections(const Model& model, const Input& input, DetectFormat format, OutputFile& file,
                     const RunOptions& options) {
  if (format == DetectFormat::kCsv) {
    VerdictCsv csv(model.data().schema.classes);
    Detect(model, input, [&](auto verdicts) { file.Write(csv.Lines(verdicts)); }, options);
    file.Write(csv.Lines({}));  // The header, if there were no rows.
  } else {
    VerdictSummary summary(model.data().schema.classes);
    Detect(model, input, [&](auto verdicts) { summary.Add(verdicts); }, options);
    file.Write(summary.Text());
  }
  file.Commit();
}

Evaluation Evaluate(const Model& model, const Input& input, const RunOptions& options) {
  const Schema& schema = model.data().schema;
  TableRecords records(input, schema, TableRecords::kLabelled, options.progress);
  Scoreboard board;
  ScoreStream(model.data(), records, ThreadCount(options.threads), [&](auto verdicts, auto labels) {
    for (size_t i = 0; i < verdicts.size(); ++i) board.Add(verdicts[i], labels[i]);
  });
  Evaluation evaluation = board.Summarize(records.Classes(), schema.classes.size());
  if (evaluation.rows == 0) Fail("{}: there are no rows of data", records.name());
  return evaluation;
}

}  // namespace neuropulse
