#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "neuropulse/detect.h"

namespace neuropulse {

// Gathers verdicts with their true classes. The AUCs need eight bytes for each.
class Scoreboard {
 public:
  void Add(const Verdict& verdict, uint16_t label);

  // `names` has the `known` classes of the model first.
  Evaluation Summarize(std::span<const std::string> names, size_t known);

 private:
  using Values = std::array<std::vector<float>, 2>;  // Of benign rows, then of attacks.

  std::map<std::pair<uint16_t, uint16_t>, size_t> counts_;  // By true and predicted class.
  Values attack_log_odds_;
  Values scores_;
  std::map<uint16_t, size_t> alerts_;  // By true class.
};

}  // namespace neuropulse
