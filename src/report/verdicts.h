// The outputs of `detect`. Rows are counted from 1, through all files.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "neuropulse/detect.h"

namespace neuropulse {

class VerdictCsv {
 public:
  explicit VerdictCsv(std::span<const std::string> classes);

  // The lines for the next verdicts, with the header before row 1. Valid until the next call.
  std::string_view Lines(std::span<const Verdict> verdicts);

 private:
  std::vector<std::string> cells_;
  std::string text_;
  size_t rows_ = 0;
};

class VerdictSummary {
 public:
  explicit VerdictSummary(std::span<const std::string> classes);

  void Add(std::span<const Verdict> verdicts);
  std::string Text() const;

 private:
  struct Example {
    float score;
    size_t row;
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
