// The one path of traffic: order by time, host context, features, the network, and incidents.
// `detect` runs it to the end of its files, `watch` runs it for ever, and the others tap it.
#pragma once

#include <functional>
#include <list>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "incidents/finding.h"
#include "incidents/relation_explainer.h"
#include "pipeline/sensor.h"
#include "snn/model/model_data.h"
#include "sources/flow_reader.h"
#include "store/store.h"

namespace neuropulse {

// `record` is what the model got: the features that it names, in its order.
using RecordTap = std::function<void(const Finding& finding, std::span<const float> record)>;

struct PipelineOptions {
  RunOptions run = {};
  std::vector<Subnet> home = {};
  size_t memory = kDefaultMemory;
  size_t unconfirmed_hosts = HostContext::kDefaultUnconfirmed;
  Workload* workload = nullptr;  // The network's work is added to it.
  RecordTap on_record = {};      // An alert that the allow-list silences is none by then.
  // It gets every verdict on a relation, with the update that led to it.
  std::function<void(const FlowUpdate&, const RelationFinding&, const RelationContext&)>
      on_relation = {};
  // Without it, alerts are not gathered.
  Sensor::Report on_incident = {};
  bool scores_flows = true;  // If not, it only keeps relations, and calls back for nothing else.
};

// It serves one thread, on which it also calls back. The result does not depend on the threads that
// score. After a callback has thrown, it can only be destroyed.
class Pipeline {
 public:
  enum Order : uint8_t { kByTime, kAsPushed };

  explicit Pipeline(PipelineOptions options);
  ~Pipeline();
  Pipeline(const Pipeline&) = delete;
  Pipeline& operator=(const Pipeline&) = delete;

  // Until it has a model, it only extracts features. `model` must outlive its use, and open
  // incidents go on under another. Throws Error, and then keeps the model that it has.
  // Without `relations`, it keeps none.
  void SetModel(const ModelData& model, const RelationModel* relations = nullptr,
                const AllowList& allow = {});
  // Keeps relations, and only extracts their features. `names` must outlive the pipeline.
  void SetNames(const NameKnowledge& names);
  // Flows are matched against them from now on, and so are the relations of each sensor, now or
  // when it is resumed. A relation is reported once. It takes a model, and `on_incident`.
  void SetIntel(IntelLists intel);

  Sensor& Open(const std::string& name, Order order = kByTime);
  // Goes on from the store's context. If that is damaged, it warns and starts anew.
  Sensor& Resume(const std::string& name, Store& store);
  void Close(const Sensor& sensor);
  std::list<Sensor>& sensors() { return sensors_; }

  void Push(Sensor& sensor, FlowUpdate&& update);
  // Pushes all flows of the files, and drains, also before it throws UnreadableInput.
  void Read(Sensor& sensor, const Input& input, const ReadOptions& options);

  // Takes the updates that have had their turn as far as incidents.
  void Score();
  // The same for all updates. Call it when no earlier one is on its way.
  void Drain();
  // Moves each watermark up, and closes the incidents that it has passed.
  void Expire();

  // With its reasons and spikes.
  Incident Describe(const IncidentState& state);
  // The verdict on a relation as it is now, whatever its size. The pipeline must keep relations.
  RelationFinding Judge(Sensor& sensor, const RelationEntry& relation);
  // The same in words.
  std::vector<std::string> Reasons(const RelationFinding& finding);

  const HomeNetworks& home() const { return home_; }
  size_t allowed_flows() const { return allowed_flows_; }

 private:
  struct Scoring;
  struct Waiting;

  void Extract(Sensor& sensor, FlowUpdate&& update);
  RelationExplainer& ExplainerOfRelations();
  void AddToRelations(Waiting& waiting, const FlowSummary& summary);
  void MatchRelations(Sensor& sensor);
  void Take(Waiting& waiting, std::span<const float> record, const Verdict& verdict);

  PipelineOptions options_;
  HomeNetworks home_;
  MemoryBudget budget_;
  MemoryBudget relation_budget_;
  NameBudget name_budget_;
  std::list<Sensor> sensors_;
  std::vector<Waiting> waiting_;  // A ring of the updates that the scheduler has.
  size_t waiting_events_ = 0;
  size_t rows_ = 0;
  size_t extracted_ = 0;
  size_t taken_ = 0;
  std::unique_ptr<Scoring> scoring_;
  std::unique_ptr<RelationJudge> judge_;
  IntelLists intel_;
  size_t allowed_flows_ = 0;
};

// Runs a pipeline over the files for its records alone. `model`, `labels` and `workload` may be
// null.
void TapPipeline(const ModelData* model, const Input& input, FlowLabels* labels,
                 const RunOptions& options, const RecordTap& tap, Workload* workload = nullptr);

}  // namespace neuropulse
