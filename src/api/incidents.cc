#include "neuropulse/incidents.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <utility>

#include "alerts/classes.h"
#include "alerts/gatherer.h"
#include "alerts/reasons.h"
#include "engine/traffic_stream.h"
#include "neuropulse/error.h"

namespace neuropulse {
namespace {

// Flows are scored in order of time, and passed on in the order of the input.
class InputOrder {
 public:
  explicit InputOrder(const IncidentOptions& options) : options_(options) {}

  void Add(const Look& look, const Verdict& verdict) {
    if (!options_.on_flow) return;
    waiting_.resize(std::max(waiting_.size(), look.row - next_ + 1));
    waiting_[look.row - next_].emplace(look.flow, verdict);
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
  Gatherer gatherer(names);
  InputOrder order(options);
  const auto add = [&](const Look& look, std::span<const float> record, Verdict verdict) {
    const bool is_allowed =
        verdict.alert &&
        options.allow.Allows(look.source().address, names[verdict.class_id], look.target().address);
    verdict.alert &= !is_allowed;
    if (verdict.alert) gatherer.Add(look, record, verdict);
    if (!look.is_last) return;
    findings.allowed_flows += is_allowed ? 1 : 0;
    findings.first =
        findings.flows++ == 0 ? look.flow.start : std::min(findings.first, look.flow.start);
    findings.last = std::max(findings.last, look.flow.start + look.flow.duration);
    order.Add(look, verdict);
  };
  try {
    ScoreTraffic(data, input, nullptr, options.run, add);
  } catch (const Error&) {
    if (findings.flows == 0 || order.failed()) throw;
    findings.failure = std::current_exception();
  }
  if (gatherer.shed() > 0 && input.warn) {
    input.warn(fmt::format("a run is limited to {} incidents, so {} alerts were shed",
                           Gatherer::kMostIncidents, gatherer.shed()));
  }
  const std::vector<Case> cases = gatherer.Finish();
  if (cases.empty()) return findings;
  Narrator narrator(data, options.run.engine);
  for (const Case& gathered : cases) findings.incidents.push_back(narrator.Tell(gathered));
  return findings;
}

}  // namespace neuropulse
