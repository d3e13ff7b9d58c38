#include "teaching/traffic_lesson.h"

#include <algorithm>
#include <functional>
#include <vector>

#include "base/fail.h"
#include "features/flow_summary.h"
#include "net/names.h"
#include "pipeline/pipeline.h"
#include "teaching/flow_sampler.h"
#include "teaching/lesson_rows.h"
#include "teaching/relation_sampler.h"

namespace neuropulse {
namespace {

// How well some traffic fits the options. A lesson takes the best that there is.
enum Fit : uint8_t {
  kBegun,
  kOnlyLookups,  // An implant looks up its server as any program would.
  kReceived,     // By the host.
  kNoFit,
};

bool IsUnder(std::string_view name, std::string_view domain) {
  return CommonEnd(name, domain).size() == domain.size();
}

class ChosenFlows {
 public:
  explicit ChosenFlows(const Schema& schema) : rows_(schema) {}

  void Add(const Finding& finding, std::span<const float> record, uint16_t label) {
    const Verdict& verdict = finding.verdict;
    ++updates_;
    has_alerts_ |= verdict.alert;
    misnamed_ += verdict.alert && verdict.class_id != kBenign && verdict.class_id != label ? 1 : 0;
    const bool is_easy = label == kBenign && !verdict.alert && verdict.class_id == kBenign;
    if ((is_easy ? easy_sampler_ : hard_sampler_).Takes(finding.update, finding.features, label))
      is_easy ? rows_.AddEasy(record) : rows_.AddHard(record, label);
  }

  bool saw_any() const { return updates_ > 0; }
  bool has_alerts() const { return has_alerts_; }
  // Whether they open an incident of another class.
  bool are_misnamed() const { return misnamed_ >= IncidentTracker::kAlertsToOpen; }
  Dataset Take() { return rows_.Take(); }

 private:
  size_t updates_ = 0;
  size_t misnamed_ = 0;
  bool has_alerts_ = false;
  FlowSampler easy_sampler_{8};
  FlowSampler hard_sampler_{128};
  LessonRows rows_;
};

// Sorts the records of both networks by how they fit the options.
class LessonChooser {
 public:
  LessonChooser(const ModelData& model, const RelationModel* relations, const Input& input,
                const LearnOptions& options)
      : relation_model_(relations),
        input_(input),
        options_(options),
        name_(HostName(options.target_name)),
        labels_(model.schema.classes, input.benign),
        named_(is_labelled() ? kUnlabelled : labels_.Named(options.as_class)),
        flows_(kNoFit, ChosenFlows(model.schema)) {
    for (size_t fit = 0; fit < kNoFit && relations != nullptr; ++fit)
      relations_.emplace_back(relations->network.schema);
    PipelineOptions tapped;
    tapped.run.threads = options.threads;
    tapped.run.progress = options.progress;
    tapped.home = options.home;
    tapped.on_record = std::bind_front(&LessonChooser::AddFlow, this);
    tapped.on_relation = std::bind_front(&LessonChooser::AddRelation, this);
    Pipeline pipeline(std::move(tapped));
    pipeline.SetModel(model, relations);
    pipeline.Read(pipeline.Open(""), input, {options.progress, is_labelled() ? &labels_ : nullptr});
  }

  LessonData Take() {
    if (is_labelled()) labels_.Require(NameOf(input_), "; or give all flows one class with --as");
    const auto flows = std::ranges::find_if(flows_, &ChosenFlows::saw_any);
    if (flows == flows_.end()) {
      Fail("{}: {}", NameOf(input_),
           options_.host || is_narrowed() ? "no flow matches --host, --target and --port"
                                          : "there are no flows");
    }
    LessonData data{.records = {}, .relations = TakeRelations(flows - flows_.begin())};
    if (!data.relations || NeedsLesson(*flows)) data.records = TakeFlows(*flows, data);
    if (!data.relations && !flows->has_alerts() && flows_[kReceived].has_alerts() && input_.warn) {
      input_.warn(
          "--host chose the flows that this host began, and none of them alerts; for those that it "
          "receives, which do, use --target");
    }
    return data;
  }

 private:
  bool is_labelled() const { return options_.as_class.empty(); }
  bool is_narrowed() const { return options_.target || options_.port || !name_.empty(); }
  uint16_t LabelOf(const FlowUpdate& update) const { return is_labelled() ? update.label : named_; }

  Fit FitOfHost(const Address& source, const Address& target, bool is_only_lookup) const {
    if (!options_.host || source == options_.host) return is_only_lookup ? kOnlyLookups : kBegun;
    return target == options_.host ? kReceived : kNoFit;
  }

  void AddFlow(const Finding& finding, std::span<const float> record) {
    const FlowUpdate& update = finding.update;
    if (options_.target && update.target().address != options_.target) return;
    if (options_.port && (ServiceOf(update) & 0xFFFF) != options_.port) return;
    const bool has_name = name_.empty() || IsUnder(update.flow.server_name, name_);
    const auto asks_for_name = [&](const Event& event) {
      const auto* dns = std::get_if<DnsEvent>(&event.content);
      return dns != nullptr && IsUnder(dns->query, name_);
    };
    if (!has_name && std::ranges::none_of(update.flow.events, asks_for_name)) return;
    const uint16_t label = LabelOf(update);
    const Fit fit =
        FitOfHost(update.source().address, update.target().address, !has_name && label != kBenign);
    if (fit != kNoFit) flows_[fit].Add(finding, record, label);
  }

  // Empty for a class that the network of relations does not have.
  std::optional<uint16_t> RelationLabel(uint16_t label) {
    if (label == kBenign) return kBenign;
    if (label == kUnlabelled) return std::nullopt;
    if (label >= names_.size()) names_ = labels_.Names();
    const std::vector<std::string>& classes = relation_model_->network.schema.classes;
    const auto found = std::ranges::find(classes, names_[label]);
    return found != classes.end() ? std::optional<uint16_t>(found - classes.begin()) : std::nullopt;
  }

  void AddRelation(const FlowUpdate& update, const RelationFinding& finding,
                   const RelationContext& around) {
    constexpr uint32_t kNamesThatCarryData = 10;
    const Relation& relation = finding.relation;
    if (options_.target && std::ranges::count(relation.addresses, options_.target) == 0) return;
    if (options_.port && relation.port != options_.port) return;
    // A relation's name gets shorter as it comes to stand for several.
    if (!name_.empty() && !IsUnder(relation.name, name_) &&
        (relation.name.empty() || !IsUnder(name_, relation.name)))
      return;
    const std::optional<uint16_t> label = RelationLabel(LabelOf(update));
    if (!label) return;
    const bool is_only_lookup = *label != kBenign && relation.kind == RelationKind::kLookups &&
                                around.history.names < kNamesThatCarryData;
    const Fit fit = FitOfHost(relation.source, relation.addresses.front(), is_only_lookup);
    if (fit != kNoFit) relations_[fit].Add(finding, *label);
  }

  // `fit` is that of the flows.
  std::optional<Dataset> TakeRelations(size_t fit) {
    if (relations_.empty()) return std::nullopt;
    const bool has_many_names = fit == kOnlyLookups && relations_[kBegun].has_attacks();
    RelationSampler& chosen = relations_[has_many_names ? size_t{kBegun} : fit];
    const bool is_confirmed = !is_labelled() && chosen.has_attacks();
    return is_confirmed || chosen.has_errors() ? std::optional(chosen.Take()) : std::nullopt;
  }

  // Beside the network of relations. An incident of another class would hide the relation's, but
  // a host that was only named may well scan too.
  bool NeedsLesson(const ChosenFlows& flows) const {
    if (is_labelled()) return true;
    return named_ == kBenign ? flows.has_alerts() : is_narrowed() && flows.are_misnamed();
  }

  std::optional<Dataset> TakeFlows(ChosenFlows& flows, const LessonData& so_far) {
    Dataset data = flows.Take();
    data.schema.classes = labels_.Names();
    if (!data.labels.empty()) return data;
    if (so_far.relations) return std::nullopt;
    Fail("{}: there are too few labelled flows to learn from; an attack needs more than three",
         NameOf(input_));
  }

  const RelationModel* relation_model_;
  const Input& input_;
  const LearnOptions& options_;
  std::string name_;
  FlowLabels labels_;
  uint16_t named_;
  std::vector<std::string> names_;  // Of the labels.
  std::vector<ChosenFlows> flows_;  // For each Fit, as is the next.
  std::vector<RelationSampler> relations_;
};

}  // namespace

LessonData LoadTrafficLesson(const ModelData& model, const RelationModel* relations,
                             const Input& input, const LearnOptions& options) {
  return LessonChooser(model, relations, input, options).Take();
}

}  // namespace neuropulse
