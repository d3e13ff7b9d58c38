// The outputs of `detect`. Rows are counted from 1, through all files.
#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "snn/inference/scheduler.h"

namespace neuropulse {

std::string Phrase(const Reason& reason);

class VerdictCsv {
 public:
  VerdictCsv(std::span<const std::string> classes, Alerts alerts);

  // The lines for the next verdicts, with the header before row 1. Valid until the next call.
  std::string_view Lines(const Scored& scored);

 private:
  std::vector<std::string> cells_;
  bool with_reasons_;
  std::string text_;
  size_t rows_ = 0;
};

class VerdictSummary {
 public:
  explicit VerdictSummary(std::span<const std::string> classes);

  using Explain = std::function<std::vector<Reason>(std::span<const float> record)>;

  void Add(const Scored& scored);
  std::string Text(const Explain& explain) const;

 private:
  struct Example {
    float score;
    size_t row;
    std::vector<float> record;
  };
  struct Group {
    std::string name;
    size_t alerts = 0;
    std::vector<Example> strongest;
  };

  std::vector<Group> groups_;
  size_t rows_ = 0;
};

}  // namespace neuropulse
