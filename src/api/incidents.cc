#include "neuropulse/incidents.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <utility>

#include "incidents/alert_correlator.h"
#include "incidents/classes.h"
#include "incidents/incident_explainer.h"
#include "neuropulse/error.h"
#include "pipeline/traffic_stream.h"

namespace neuropulse {
namespace {

// Flows are scored in order of time, and passed on in the order of the input.
class InputOrder {
 public:
  explicit InputOrder(const IncidentOptions& options) : options_(options) {}

  void Add(const FlowUpdate& update, const Verdict& verdict) {
    if (!options_.on_flow) return;
    waiting_.resize(std::max(waiting_.size(), update.row - next_ + 1));
    waiting_[update.row - next_].emplace(update.flow, verdict);
    for (; !waiting_.empty(); waiting_.pop_front(), ++next_) {
      const auto& front = waiting_.front();
      if (!front) break;
      failed_ = true;
      options_.on_flow(front->first, front->second);
      failed_ = false;
    }
  }

  bool failed() const { return failed_; }

 private:
  const IncidentOptions& options_;
  std::deque<std::optional<std::pair<Flow, Verdict>>> waiting_;
  size_t next_ = 0;
  bool failed_ = false;
};

}  // namespace

Findings FindIncidents(const Model& model, const Input& input, const IncidentOptions& options) {
  const ModelData& data = model.data();
  const std::vector<std::string> names = AlertNames(data.schema);
  options.allow.CheckClasses(names);
  Findings findings;
  AlertCorrelator gatherer(names);
  InputOrder order(options);
  const auto add = [&](const FlowUpdate& update, std::span<const float> record, Verdict verdict) {
    const bool is_allowed =
        verdict.alert && options.allow.Allows(update.source().address, names[verdict.class_id],
                                              update.target().address);
    verdict.alert &= !is_allowed;
    if (verdict.alert) gatherer.Add(update, record, verdict);
    if (!update.is_last) return;
    findings.allowed_flows += is_allowed ? 1 : 0;
    findings.first =
        findings.flows++ == 0 ? update.flow.start : std::min(findings.first, update.flow.start);
    findings.last = std::max(findings.last, update.flow.start + update.flow.duration);
    order.Add(update, verdict);
  };
  try {
    ScoreTraffic(data, input, nullptr, options.run, add);
  } catch (const Error&) {
    if (findings.flows == 0 || order.failed()) throw;
    findings.failure = std::current_exception();
  }
  if (gatherer.shed() > 0 && input.warn) {
    input.warn(fmt::format("a run is limited to {} incidents, so {} alerts were shed",
                           AlertCorrelator::kMostIncidents, gatherer.shed()));
  }
  const std::vector<IncidentState> cases = gatherer.Finish();
  if (cases.empty()) return findings;
  IncidentExplainer narrator(data, options.run.engine);
  for (const IncidentState& gathered : cases)
    narrator.Explain(findings.incidents.emplace_back(gathered.Summary()), gathered.record());
  return findings;
}

}  // namespace neuropulse
