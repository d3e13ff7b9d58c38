#include "snn/training/profile_fit.h"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include "snn/training/partition.h"

namespace neuropulse {
namespace {

using Histogram = BenignProfile::Histogram;

// Hard expectation-maximisation, from a partition.
std::vector<Histogram> FitPrototypes(const Examples& benign, std::span<const Feature> features,
                                     size_t count) {
  constexpr int kRounds = 4;
  const Bins bins(features);
  const std::vector<std::vector<uint32_t>> cells = Partition(benign, features, count);
  std::vector<Histogram> prototypes(cells.size(), Histogram(bins.size()));
  const auto add = [&](size_t row, size_t prototype) {
    for (size_t feature = 0; feature < features.size(); ++feature) {
      prototypes[prototype][bins.Of(feature, benign[row][feature])] += benign.counts[row];
    }
  };
  for (size_t cell = 0; cell < cells.size(); ++cell) {
    for (const uint32_t row : cells[cell]) add(row, cell);
  }
  for (int round = 0; round < kRounds; ++round) {
    const BenignProfile profile(bins, prototypes);
    BenignProfile::Scratch scratch(profile);
    for (Histogram& prototype : prototypes) std::ranges::fill(prototype, 0.0F);
    for (size_t row = 0; row < benign.size(); ++row)
      add(row, profile.Nearest(benign[row], scratch));
  }
  return prototypes;
}

// Joins the most alike prototypes, pair by pair.
class Merger {
 public:
  Merger(const BenignProfile& profile, const std::vector<Histogram>& candidates) {
    for (const Histogram& candidate : candidates) {
      if (profile.Rows(candidate) > 0) Add(candidate, profile.Rows(candidate));
    }
  }

  std::vector<Histogram> MergeDownTo(size_t count) {
    while (alive_ > count) {
      std::ranges::pop_heap(pairs_, std::greater());
      const auto [cost, a, b] = pairs_.back();
      pairs_.pop_back();
      if (parts_[a].rows == 0 || parts_[b].rows == 0) continue;
      Histogram sum = parts_[a].counts;
      std::ranges::transform(sum, parts_[b].counts, sum.begin(), std::plus());
      alive_ -= 2;
      Add(std::move(sum),
          std::exchange(parts_[a].rows, 0.0F) + std::exchange(parts_[b].rows, 0.0F));
    }
    std::vector<Histogram> left;
    for (Part& part : parts_) {
      if (part.rows > 0) left.push_back(std::move(part.counts));
    }
    return left;
  }

 private:
  struct Part {
    Histogram counts;
    float rows;                // 0 once it is merged.
    std::vector<float> roots;  // Of its shares.
  };

  // The squared Hellinger distance. Size counts only by its fourth root, so that a few odd rows
  // keep a prototype of their own while large, alike ones merge.
  static float Cost(const Part& a, const Part& b) {
    float distance = 0;
    for (size_t bin = 0; bin < a.roots.size(); ++bin) {
      distance += (a.roots[bin] - b.roots[bin]) * (a.roots[bin] - b.roots[bin]);
    }
    return distance * std::sqrt(std::sqrt(1 / (1 / a.rows + 1 / b.rows)));
  }

  void Add(Histogram counts, float rows) {
    Part part{std::move(counts), rows, {}};
    for (const float count : part.counts) part.roots.push_back(std::sqrt(count / rows));
    for (size_t other = 0; other < parts_.size(); ++other) {
      if (parts_[other].rows == 0) continue;
      pairs_.emplace_back(Cost(part, parts_[other]), other, parts_.size());
      std::ranges::push_heap(pairs_, std::greater());
    }
    parts_.push_back(std::move(part));
    ++alive_;
  }

  std::vector<Part> parts_;
  std::vector<std::tuple<float, size_t, size_t>> pairs_;  // A heap, the cheapest on top.
  size_t alive_ = 0;
};

}  // namespace

void AddToProfile(const Examples& benign, ModelData& model) {
  if (benign.size() == 0) return;
  const size_t count = model.settings.alerts.prototypes;
  const BenignProfile fresh(Bins(model.schema.features),
                            FitPrototypes(Distinct(benign), model.schema.features, count));
  std::vector<Histogram> prototypes = model.profile.prototypes();
  prototypes.insert(prototypes.end(), fresh.prototypes().begin(), fresh.prototypes().end());
  prototypes = Merger(fresh, prototypes).MergeDownTo(count);
  prototypes.resize(count, Histogram(fresh.bins().size()));
  model.profile = {fresh.bins(), std::move(prototypes)};
}

}  // namespace neuropulse
