#pragma once

#include <span>
#include <string>
#include <vector>

#include "io/text.h"
#include "sources/logs/log_reader.h"
#include "tables/labels.h"

namespace neuropulse {

// Gives the labels of flow logs a class. docs/teaching.md has the rules.
class FlowLabels {
 public:
  // `known` classes keep their numbers. `benign` is one more label for the first, or empty.
  FlowLabels(std::span<const std::string> known, const std::string& benign);

  // kUnlabelled for a row without a label, and for one that its publisher did not verify.
  uint16_t Read(const LogRow& row, const LineReader& lines);
  // The class that a user names.
  uint16_t Named(const std::string& name) { return labels_.Named(name, "--as"); }

  std::vector<std::string> Names() const { return labels_.Names(); }
  // Throws Error, ending in `advice`, if no row had a label.
  void Require(const std::string& name, std::string_view advice) const;

 private:
  std::string benign_key_;
  Labels labels_;
  TextMap<uint16_t> ids_;
  std::string key_;
};

}  // namespace neuropulse
