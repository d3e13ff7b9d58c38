#include "teaching/traffic_lesson.h"

#include <algorithm>
#include <vector>

#include "base/fail.h"
#include "features/flow_summary.h"
#include "pipeline/pipeline.h"
#include "teaching/flow_sampler.h"

namespace neuropulse {
namespace {

// The few benign flows that the model gets wrong are what it must learn, and the many that it gets
// right would drown them.
class LessonRows {
 public:
  explicit LessonRows(const Schema& schema)
      : easy_{schema, std::vector<std::deque<float>>(schema.features.size())}, hard_(easy_) {}

  void Add(const Finding& finding, std::span<const float> record, uint16_t label) {
    const Verdict& verdict = finding.verdict;
    ++updates_;
    has_alerts_ |= verdict.alert;
    const bool is_easy = label == kBenign && !verdict.alert && verdict.class_id == kBenign;
    if ((is_easy ? easy_sampler_ : hard_sampler_).Takes(finding.update, finding.features, label))
      (is_easy ? easy_ : hard_).Append(record, label);
  }

  bool saw_any() const { return updates_ > 0; }
  bool has_alerts() const { return has_alerts_; }

  Dataset Take() {
    constexpr size_t kFewestEasy = 50;
    if (hard_.labels.empty()) return std::move(easy_);
    const size_t count = std::min(easy_.labels.size(), std::max(kFewestEasy, hard_.labels.size()));
    std::vector<float> record(easy_.columns.size());
    for (size_t i = 0; i < count; ++i) {
      const size_t row = i * easy_.labels.size() / count;
      std::ranges::transform(easy_.columns, record.begin(),
                             [&](const auto& column) { return column[row]; });
      hard_.Append(record, kBenign);
    }
    return std::move(hard_);
  }

 private:
  size_t updates_ = 0;
  bool has_alerts_ = false;
  FlowSampler easy_sampler_{8};
  FlowSampler hard_sampler_{128};
  Dataset easy_;
  Dataset hard_;
};

}  // namespace

Dataset LoadTrafficLesson(const ModelData& model, const Input& input, const LearnOptions& options) {
  FlowLabels labels(model.schema.classes, input.benign);
  const bool is_labelled = options.as_class.empty();
  const uint16_t named = is_labelled ? kUnlabelled : labels.Named(options.as_class);
  LessonRows begun(model.schema);
  LessonRows received(model.schema);
  TapPipeline(&model, input, is_labelled ? &labels : nullptr, {options.threads, options.progress},
              [&](const Finding& finding, std::span<const float> record) {
                const FlowUpdate& update = finding.update;
                if (options.target && update.target().address != options.target) return;
                if (options.port && (ServiceOf(update) & 0xFFFF) != options.port) return;
                const uint16_t label = is_labelled ? update.label : named;
                if (!options.host || update.source().address == options.host) {
                  begun.Add(finding, record, label);
                } else if (update.target().address == options.host) {
                  received.Add(finding, record, label);
                }
              });
  if (is_labelled) labels.Require(NameOf(input), "; or give all flows one class with --as");
  if (!begun.saw_any() && !received.saw_any()) {
    Fail("{}: {}", NameOf(input),
         options.host || options.target || options.port
             ? "no flow matches --host, --target and --port"
             : "there are no flows");
  }
  if (begun.saw_any() && !begun.has_alerts() && received.has_alerts() && input.warn) {
    input.warn(
        "--host chose the flows that this host began, and none of them alerts; for those that it "
        "receives, which do, use --target");
  }
  Dataset data = (begun.saw_any() ? begun : received).Take();
  if (data.labels.empty())
    Fail("{}: there are too few labelled flows to learn from; an attack needs more than three",
         NameOf(input));
  data.schema.classes = labels.Names();
  return data;
}

}  // namespace neuropulse
