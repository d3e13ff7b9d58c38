// What benign records look like, as a mixture of prototypes. Each prototype has a histogram for
// each feature. A record's distance is minus the logarithm of its probability under the prototype
// that suits it best, so it takes no product, and one row addition for each feature that is
// not in its most common bin.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "base/records.h"
#include "snn/kernels/matrix.h"
#include "snn/model/scale.h"

namespace neuropulse {

// The bins of all features' histograms, side by side.
class Bins {
 public:
  explicit Bins(std::span<const Feature> features = {});

  size_t size() const { return starts_.back(); }
  size_t features() const { return starts_.size() - 1; }
  uint32_t First(size_t feature) const { return starts_[feature]; }
  uint32_t Of(size_t feature, Code code) const;

 private:
  std::vector<uint32_t> starts_ = {0};
  std::vector<uint8_t> categorical_;
};

class BenignProfile {
 public:
  // Rows for each bin. A prototype without rows is not used.
  using Histogram = std::vector<float>;

  BenignProfile() = default;
  BenignProfile(Bins bins, std::vector<Histogram> prototypes);

  const Bins& bins() const { return bins_; }
  const std::vector<Histogram>& prototypes() const { return prototypes_; }
  float Rows(const Histogram& prototype) const;

  struct Scratch {
    explicit Scratch(const BenignProfile& profile);
    std::vector<uint32_t> bins;
    Floats costs;
    size_t added = 0;  // Rows, for the last record.
  };

  // In nats.
  float Distance(std::span<const Code> record, Scratch& scratch) const;
  size_t Nearest(std::span<const Code> record, Scratch& scratch) const;

 private:
  std::vector<double> OverallShares() const;

  Bins bins_;
  std::vector<Histogram> prototypes_;
  std::vector<uint32_t> common_bins_;  // [features]
  Floats common_costs_;                // [prototypes], of a record that has all of those.
  MatrixBuffer costs_{0, 0};           // [bins, prototypes], less that of the feature's common bin.
};

}  // namespace neuropulse
