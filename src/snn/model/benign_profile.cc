#include "snn/model/benign_profile.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <utility>

#include "snn/kernels/events.h"
#include "snn/kernels/rowwise.h"
#include "snn/model/encoder.h"

namespace neuropulse {
namespace {

// Missing, far and near below the range, the minimum, eight inside, near and far above. The minimum
// has a bin to itself because it mostly means "none".
constexpr size_t kNumberBins = 14;
constexpr auto kBinOfNumber = [] {
  constexpr int kNear = kOutsideLevels / 2;
  std::array<uint8_t, kNumberCodes> bins{};
  for (int code = kMissingCode + 1; code < kNumberCodes; ++code) {
    if (code <= kFirstInside) {
      bins[code] = 1 + (code >= kFirstInside - kNear) + (code == kFirstInside);
    } else if (code < kFirstAbove) {
      bins[code] = 4 + (code - kFirstInside) * 8 / kInsideLevels;
    } else {
      bins[code] = 12 + (code >= kFirstAbove + kNear);
    }
  }
  return bins;
}();

// The chance that a value follows all benign records and not its prototype. It keeps one
// common value in a new combination, as another site or day brings, from counting as an attack.
constexpr double kStrayShare = 0.2;

constexpr float kUnusedCost = 1e6;

}  // namespace

Bins::Bins(std::span<const Feature> features) {
  for (const Feature& feature : features) {
    starts_.push_back(starts_.back() + (feature.categorical ? CodeCount(feature) : kNumberBins));
    categorical_.push_back(feature.categorical ? 1 : 0);
  }
}

uint32_t Bins::Of(size_t feature, Code code) const {
  return starts_[feature] + (categorical_[feature] != 0 ? code : kBinOfNumber[code]);
}

BenignProfile::BenignProfile(Bins bins, std::vector<Histogram> prototypes)
    : bins_(std::move(bins)),
      prototypes_(std::move(prototypes)),
      costs_(bins_.size(), prototypes_.size()) {
  const std::vector<double> overall = OverallShares();
  double total = 0;
  for (const Histogram& prototype : prototypes_) total += Rows(prototype);
  const Matrix costs = costs_.Top(bins_.size());
  for (size_t k = 0; k < prototypes_.size(); ++k) {
    const double rows = Rows(prototypes_[k]);
    common_costs_.push_back(rows > 0 ? static_cast<float>(std::log(total / rows)) : kUnusedCost);
    // One more row, spread as all benign rows are, leaves no bin impossible.
    for (size_t bin = 0; bin < bins_.size(); ++bin) {
      const double own = (prototypes_[k][bin] + overall[bin]) / (rows + 1);
      costs[bin][k] = static_cast<float>(-std::log(std::lerp(own, overall[bin], kStrayShare)));
    }
  }
  for (size_t feature = 0; feature < bins_.features(); ++feature) {
    const uint32_t first = bins_.First(feature);
    const std::span own = std::span(overall).subspan(first, bins_.First(feature + 1) - first);
    common_bins_.push_back(first + (std::ranges::max_element(own) - own.begin()));
    const Floats common(costs[common_bins_.back()].begin(), costs[common_bins_.back()].end());
    std::ranges::transform(common_costs_, common, common_costs_.begin(), std::plus());
    for (size_t bin = first; bin < first + own.size(); ++bin)
      std::ranges::transform(costs[bin], common, costs[bin].begin(), std::minus());
  }
}

float BenignProfile::Rows(const Histogram& prototype) const {
  return std::accumulate(prototype.begin(), prototype.begin() + bins_.First(1), 0.0F);
}

std::vector<double> BenignProfile::OverallShares() const {
  constexpr double kUnseenRows = 0.5;  // For each feature, spread evenly over its bins.
  std::vector<double> shares(bins_.size());
  for (const Histogram& prototype : prototypes_) {
    std::ranges::transform(shares, prototype, shares.begin(), std::plus());
  }
  for (size_t feature = 0; feature < bins_.features(); ++feature) {
    const std::span own(shares.begin() + bins_.First(feature),
                        shares.begin() + bins_.First(feature + 1));
    const double rows = std::accumulate(own.begin(), own.end(), kUnseenRows);
    for (double& share : own)
      share = (share + kUnseenRows / static_cast<double>(own.size())) / rows;
  }
  return shares;
}

BenignProfile::Scratch::Scratch(const BenignProfile& profile)
    : bins(profile.bins().features()), costs(profile.prototypes().size()) {}

float BenignProfile::Distance(std::span<const Code> record, Scratch& scratch) const {
  size_t added = 0;
  for (size_t feature = 0; feature < record.size(); ++feature) {
    const uint32_t bin = bins_.Of(feature, record[feature]);
    scratch.bins[added] = bin;
    added += bin != common_bins_[feature] ? 1 : 0;
  }
  scratch.added = added;
  std::ranges::copy(common_costs_, scratch.costs.begin());
  AddRows(std::span(scratch.bins).first(added), costs_.Rows(0, bins_.size()), scratch.costs);
  return Minimum(scratch.costs);
}

size_t BenignProfile::Nearest(std::span<const Code> record, Scratch& scratch) const {
  const float distance = Distance(record, scratch);
  return std::ranges::find(scratch.costs, distance) - scratch.costs.begin();
}

}  // namespace neuropulse
