#include "snn/training/exit_fit.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "snn/inference/engine.h"
#include "snn/inference/integer_network.h"
#include "snn/kernels/least_squares.h"
#include "snn/kernels/matmul.h"
#include "snn/training/sampling.h"

namespace neuropulse {
namespace {

// What the full network did with each record.
struct Trace {
  std::vector<MatrixBuffer> counts;  // For each exit, [records, neurons + 1]. The last column is 1.
  MatrixBuffer logits;               // Less their mean, which no verdict depends on.
};

Trace RunAll(const ModelData& model, const Examples& records, ThreadPool& pool) {
  const size_t neurons = model.settings.spiking.layers.back();
  Trace trace{.counts = {model.exits.size(), {records.size(), neurons + 1}},
              .logits = {records.size(), model.schema.classes.size()}};
  pool.Run([&](size_t worker) {
    IntegerNetwork network(model, {});
    const SpikeBits& spikes = network.spikes(model.settings.spiking.layers.size() - 1);
    const size_t end = records.size() * (worker + 1) / pool.size();
    for (size_t row = records.size() * worker / pool.size(); row < end; ++row) {
      const std::span<const float> logits = network.Run(records[row]);
      const float mean =
          std::reduce(logits.begin(), logits.end()) / static_cast<float>(logits.size());
      std::ranges::transform(logits, trace.logits.Rows(row, 1).data,
                             [&](float logit) { return logit - mean; });
      for (size_t i = 0; i < model.exits.size(); ++i) {
        const std::span<float> counts = trace.counts[i].Rows(row, 1)[0];
        counts.back() = 1;
        for (size_t t = 0; t < model.exits[i].steps; ++t)
          spikes.ForEach(t, [&](size_t n) { ++counts[n]; });
      }
    }
  });
  return trace;
}

// In the class, or so far in the attack log-odds that an alert could come or go. Beyond kCertain,
// their size decides little.
bool Differ(std::span<const float> read_out, std::span<const float> full) {
  constexpr float kCertain = 7;
  constexpr float kMostError = 3;
  const Evidence a = Weigh(read_out, 0);
  const Evidence b = Weigh(full, 0);
  const float error = std::clamp(a.attack_log_odds, -kCertain, kCertain) -
                      std::clamp(b.attack_log_odds, -kCertain, kCertain);
  return a.class_id != b.class_id || std::abs(error) > kMostError;
}

// Each record's logits from a read-out that was fitted on the other half of the records. On its own
// records, a fit would seem surer than it is.
MatrixBuffer CrossPredict(ConstMatrix counts, ConstMatrix logits) {
  MatrixBuffer predicted(logits.rows, logits.cols);
  for (size_t half = 0; half < 2; ++half) {
    MatrixBuffer weights = LeastSquares(counts.Every(2, 1 - half), logits.Every(2, 1 - half));
    MatMul(counts.Every(2, half), weights.Top(counts.cols), {},
           predicted.Top(logits.rows).Every(2, half));
  }
  return predicted;
}

// Sends records through the exits in turn, and keeps the share that differs, of all that have left,
// within the budget. One is counted in advance, so a few records open no exit.
class Gate {
 public:
  Gate(ConstMatrix full, double budget) : full_(full), budget_(budget), staying_(full.rows) {
    std::iota(staying_.begin(), staying_.end(), 0);
  }

  // The lowest margin that the next exit can have.
  float Open(ConstMatrix read_out) {
    std::vector<std::pair<float, size_t>> leads;
    for (const size_t row : staying_) leads.emplace_back(Lead(read_out[row]), row);
    std::ranges::sort(leads, std::greater());
    size_t left = full_.rows - staying_.size();
    size_t leaving = 0;
    double differing = differing_;
    for (size_t i = 0; i < leads.size(); ++i) {
      differing += Differ(read_out[leads[i].second], full_[leads[i].second]) ? 1 : 0;
      if (differing > budget_ * static_cast<double>(++left)) continue;
      leaving = i + 1;
      differing_ = differing;
    }
    staying_.clear();
    for (size_t i = leaving; i < leads.size(); ++i) staying_.push_back(leads[i].second);
    return leaving > 0 ? leads[leaving - 1].first : Exit::kNeverSure;
  }

 private:
  ConstMatrix full_;
  double budget_;
  std::vector<size_t> staying_;
  double differing_ = 1;
};

}  // namespace

void FitExits(Random& random, ThreadPool& pool, ModelData& model) {
  constexpr size_t kFewestRecordsForNeuron = 16;
  model.exits = ClosedExits(model.settings, model.schema.classes.size());
  // With an even number, a record and its blend fall in the same half.
  Examples remembered{model.encoder.features()};
  for (size_t row = 0; row < model.memory.replay.size() / 2 * 2; ++row)
    remembered.Append(model.memory.replay, row);
  // The network is surer of the records that it was trained on than of new ones. Blends are new.
  const Examples records = WithBlends(remembered, remembered, 1, random);
  const double budget = model.settings.exits.disagreement;
  if (static_cast<double>(records.size()) * budget < 1 ||
      records.size() < kFewestRecordsForNeuron * model.settings.spiking.layers.back()) {
    return;
  }
  Trace trace = RunAll(model, records, pool);
  const ConstMatrix logits = trace.logits.Top(records.size());
  Gate gate(logits, budget);
  for (size_t i = 0; i < model.exits.size(); ++i) {
    Exit& exit = model.exits[i];
    const ConstMatrix counts = trace.counts[i].Top(records.size());
    MatrixBuffer solution = LeastSquares(counts, logits);
    const ConstMatrix weights = solution.Top(counts.cols);
    Copy(weights.Rows(0, weights.rows - 1),
         {exit.weights.data(), weights.rows - 1, weights.cols, weights.cols});
    std::ranges::copy(weights[weights.rows - 1], exit.bias.begin());
    exit.margin = gate.Open(CrossPredict(counts, logits).Top(logits.rows));
  }
}

}  // namespace neuropulse
