#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "neuropulse/detect.h"

namespace neuropulse {

// Gathers verdicts with their true classes. AUC needs four bytes for each.
class Scoreboard {
 public:
  void Add(const Verdict& verdict, uint16_t label);

  // `names` has the `known` classes of the model first.
  Evaluation Summarize(std::span<const std::string> names, size_t known);

 private:
  std::map<std::pair<uint16_t, uint16_t>, size_t> counts_;  // By true and predicted class.
  std::vector<float> benign_scores_;
  std::vector<float> attack_scores_;
  std::map<uint16_t, size_t> alerts_;  // By true class.
};

}  // namespace neuropulse
