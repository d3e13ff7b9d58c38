#include "snn/training/memory.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "snn/inference/observe.h"
#include "snn/training/calibration.h"
#include "snn/training/partition.h"

namespace neuropulse {
namespace {

using Cells = std::vector<std::vector<uint32_t>>;

// Benign is the most varied class. Held out, it also has to resolve a tail of 1% or less.
constexpr double kBenignShareOfReplay = 1.0 / 3;
constexpr double kBenignShareOfHeldOut = 2.0 / 3;

// The distinct records of each class.
std::vector<Examples> JoinByClass(const Examples& old, const Examples& fresh, size_t classes) {
  std::vector<Examples> joined(classes, Examples{old.features});
  for (const Examples* part : {&old, &fresh}) {
    for (size_t row = 0; row < part->size(); ++row) joined[part->labels[row]].Append(*part, row);
  }
  for (Examples& own : joined) own = Distinct(own);
  return joined;
}

// Attack classes get equal room, and what one class does not need goes to the others.
std::vector<size_t> Quotas(std::span<const Examples> classes, size_t room, double benign_share) {
  std::vector<double> claims(classes.size(),
                             (1 - benign_share) / static_cast<double>(classes.size() - 1));
  claims[kBenign] = std::max(benign_share, claims[kBenign]);
  std::vector<size_t> order(classes.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(
      order, {}, [&](size_t id) { return static_cast<double>(classes[id].size()) / claims[id]; });
  std::vector<size_t> quotas(classes.size());
  double unmet = std::reduce(claims.begin(), claims.end());
  for (const size_t id : order) {
    const auto fair = static_cast<size_t>(static_cast<double>(room) * claims[id] / unmet + 1e-6);
    quotas[id] = std::min({classes[id].size(), fair, room});
    room -= quotas[id];
    unmet -= claims[id];
  }
  return quotas;
}

// One record of each cell, drawn by count, stands for the whole cell. So sums over the sample are
// unbiased, however unequal the cells.
void KeepOneOfEach(const Examples& all, const Cells& cells, Random& random, Examples& kept) {
  for (const std::vector<uint32_t>& cell : cells) {
    double total = 0;
    uint32_t chosen = cell.front();
    for (const uint32_t row : cell) {
      total += all.counts[row];
      if (random.Chance(all.counts[row] / total)) chosen = row;
    }
    kept.Append(all, chosen);
    kept.counts.back() = static_cast<float>(total);
  }
}

void KeepVaried(const Examples& all, size_t quota, const Schema& schema, Random& random,
                Examples& kept) {
  if (all.size() <= quota) return kept.Append(all);
  KeepOneOfEach(all, Partition(all, schema.features, quota), random, kept);
}

// Runs of records in order of falling score. The first are single records, and they then lengthen
// with the square of their number, so the tail that sets the threshold is kept whole.
Cells CellsByScore(std::span<const float> scores, std::span<const float> counts, size_t count) {
  std::vector<uint32_t> order(scores.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](uint32_t row) { return scores[row]; });
  const double total = std::accumulate(counts.begin(), counts.end(), 0.0);
  Cells cells;
  double passed = 0;
  for (size_t i = 0; i < order.size(); ++i) {
    const double start =
        std::pow(static_cast<double>(cells.size()) / static_cast<double>(count), 3);
    const bool room_for_rest = order.size() - i <= count - cells.size();
    if (cells.size() < count && (passed >= start * total || room_for_rest)) cells.emplace_back();
    cells.back().push_back(order[i]);
    passed += counts[order[i]];
  }
  return cells;
}

}  // namespace

void AddToReplay(const Examples& trained, Random& random, ModelData& model) {
  Examples& replay = model.memory.replay;
  const std::vector<Examples> classes = JoinByClass(replay, trained, model.schema.classes.size());
  const std::vector<size_t> quotas = Quotas(classes, model.Room().replay, kBenignShareOfReplay);
  replay.Clear();
  for (size_t id = 0; id < classes.size(); ++id) {
    KeepVaried(classes[id], quotas[id], model.schema, random, replay);
  }
}

void ForgetContradicted(const Examples& rows, Memory& memory) {
  std::unordered_map<std::string_view, uint16_t> labels;
  for (size_t row = 0; row < rows.size(); ++row) labels.emplace(rows.Bytes(row), rows.labels[row]);
  const auto agreeing = [&](const Examples& old) {
    Examples kept{old.features};
    for (size_t row = 0; row < old.size(); ++row) {
      const auto found = labels.find(old.Bytes(row));
      if (found == labels.end() || found->second == old.labels[row]) kept.Append(old, row);
    }
    return kept;
  };
  Memory left{agreeing(memory.replay), agreeing(memory.held_out)};
  if (std::ranges::count(left.replay.labels, kBenign) > 0) memory = std::move(left);
}

bool Repeats(const Examples& benign, const Examples& remembered) {
  constexpr size_t kFewestRepeats = 5;
  // Common records recur in any two files, so only those that were seen once are telling.
  std::unordered_set<std::string_view> rare;
  for (size_t row = 0; row < remembered.size(); ++row) {
    if (remembered.labels[row] == kBenign && remembered.counts[row] == 1)
      rare.insert(remembered.Bytes(row));
  }
  const size_t most = std::min(rare.size(), benign.size());
  size_t repeats = 0;
  for (size_t row = 0; row < benign.size(); ++row) repeats += rare.erase(benign.Bytes(row));
  return repeats >= kFewestRepeats && 2 * repeats > most;
}

void AddToHeldOut(const Examples& unseen, Random& random, ThreadPool& pool, ModelData& model) {
  Examples& held_out = model.memory.held_out;
  const std::vector<Examples> classes = JoinByClass(held_out, unseen, model.schema.classes.size());
  const std::vector<size_t> quotas = Quotas(classes, model.Room().held_out, kBenignShareOfHeldOut);

  held_out.Clear();
  // A handful of benign rows leaves none to hold out. Then an attack that is likelier than not
  // alerts.
  const auto adopt = [&, before = model.alert_rule](const AlertRule& rule) {
    model.alert_rule =
        model.alert_policy == AlertPolicy::kCertainty ? CertaintyRule(rule, before) : rule;
  };
  adopt({.distance = {.slope = 0}});
  if (const Examples& benign = classes[kBenign]; benign.size() > 0) {
    const std::vector<Evidence> evidence = Observe(model, benign, pool);
    adopt(FitAlertRule(evidence, benign.counts, model.settings.alerts.false_alarms));
    std::vector<float> scores;
    for (const Evidence& one : evidence) scores.push_back(model.alert_rule.Judge(one).score);
    KeepOneOfEach(benign, CellsByScore(scores, benign.counts, quotas[kBenign]), random, held_out);
  }
  for (size_t id = kBenign + 1; id < classes.size(); ++id) {
    KeepVaried(classes[id], quotas[id], model.schema, random, held_out);
  }
}

}  // namespace neuropulse
