#pragma once

#include <array>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include "snn/inference/engine.h"

namespace neuropulse {

// Engines that earlier calls made and no thread is using. To make one takes as long as some
// thousand verdicts.
class SpareEngines {
 public:
  explicit SpareEngines(const ModelData& model) : model_(model) {}

  std::unique_ptr<Engine> Take(EngineKind kind) {
    std::unique_lock lock(mutex_);
    std::vector<std::unique_ptr<Engine>>& spares = Of(kind);
    if (spares.empty()) {
      lock.unlock();
      return std::make_unique<Engine>(model_, kind);
    }
    std::unique_ptr<Engine> engine = std::move(spares.back());
    spares.pop_back();
    return engine;
  }

  void Return(EngineKind kind, std::unique_ptr<Engine> engine) {
    engine->CountInto(nullptr);
    const std::scoped_lock lock(mutex_);
    Of(kind).push_back(std::move(engine));
  }

 private:
  std::vector<std::unique_ptr<Engine>>& Of(EngineKind kind) {
    return spares_[static_cast<size_t>(kind)];
  }

  const ModelData& model_;
  std::mutex mutex_;
  std::array<std::vector<std::unique_ptr<Engine>>, 3> spares_;
};

}  // namespace neuropulse
