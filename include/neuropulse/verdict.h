#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace neuropulse {

struct Verdict {
  uint16_t class_id = 0;  // The most probable class, as an index into ModelInfo::classes.
  bool alert = false;     // With the benign class, this is an unknown attack.
  float score = 0;        // From 0, rising with suspicion. See docs/alerts.md.
  float suspicion = 0;    // The classifier's part alone: its log-odds of an attack.

  bool operator==(const Verdict&) const = default;
};

// A feature that drove an alert. The texts come from the input, so they may need Printable().
struct Reason {
  std::string feature;
  std::string value;
  std::string usual;      // In benign records: "1 to 60", or the common categories.
  std::string typical;    // Their median, or their most common category.
  bool is_usual = false;  // The value is among the usual ones, though not typical.
};

struct Alert {
  size_t row = 0;  // From 1, through all files.
  Verdict verdict;
  std::vector<Reason> reasons;  // The strongest first.
};

}  // namespace neuropulse
