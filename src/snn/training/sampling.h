// The ways in which training draws on its rows.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "base/random.h"
#include "snn/model/examples.h"

namespace neuropulse {

struct Split {
  std::vector<uint32_t> training;
  std::vector<uint32_t> validation;
};

// Holds out the same share of each class, at random. A class always keeps a row for training.
Split SplitRows(std::span<const uint16_t> labels, size_t classes, double share, Random& random);

// Makes each value missing with the chance `share`.
void DropValues(double share, Random& random, std::span<Code> codes);

// All of `records`, and then a blend of each, in which up to the share `most` of the features have
// the values of one of the `others`.
Examples WithBlends(const Examples& records, const Examples& others, double most, Random& random);

// Draws a class in proportion to count^(1 - balance), then the next of its rows in shuffled order.
class BalancedSampler {
 public:
  BalancedSampler(std::span<const uint16_t> labels, size_t classes, double balance);

  uint32_t Next(Random& random);

  // For each class, how many times more often its rows are drawn than with no balancing.
  const std::vector<double>& boosts() const { return boosts_; }

 private:
  struct Class {
    std::vector<uint32_t> rows;
    size_t next = 0;
  };

  std::vector<Class> classes_;
  std::vector<double> cumulative_;
  std::vector<double> boosts_;
};

}  // namespace neuropulse
