#include "snn/inference/observe.h"

#include <algorithm>
#include <atomic>

#include "snn/inference/engine.h"

namespace neuropulse {

MatrixBuffer Logits(const ModelData& model, const Examples& examples, ThreadPool& pool,
                    EngineKind kind) {
  constexpr size_t kPartRecords = 48;
  MatrixBuffer logits(examples.size(), model.schema.classes.size());
  std::atomic<size_t> next = 0;
  pool.Run([&](size_t worker) {
    Engine engine(model, kind);
    try {
      for (size_t first; (first = next.fetch_add(kPartRecords)) < examples.size();) {
        const size_t count = std::min(kPartRecords, examples.size() - first);
        engine.Logits(examples.Rows(first, count), logits.Rows(first, count));
        if (worker == 0) pool.OfferToCancel();
      }
    } catch (...) {
      next = examples.size();
      throw;
    }
  });
  return logits;
}

std::vector<Evidence> Observe(const ModelData& model, const Examples& examples,
                              ConstMatrix logits) {
  BenignProfile::Scratch scratch(model.profile);
  std::vector<Evidence> evidence;
  for (size_t row = 0; row < examples.size(); ++row) {
    evidence.push_back(Weigh(logits[row], model.profile.Distance(examples[row], scratch)));
  }
  return evidence;
}

std::vector<Evidence> Observe(const ModelData& model, const Examples& examples, ThreadPool& pool) {
  return Observe(model, examples, Logits(model, examples, pool).Top(examples.size()));
}

}  // namespace neuropulse
