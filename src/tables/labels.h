#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "io/text.h"
#include "neuropulse/input.h"
#include "tables/table.h"

namespace neuropulse {

// The table's given labels, else the column named `usual`, else the layout's label.
std::optional<size_t> UsualLabelColumn(const Table& table, const std::string& usual);

// The column named `asked`, else the usual one. Throws Error if it is absent.
size_t FindLabelColumn(const Table& table, const std::string& asked, const std::string& usual = {});

// Gives each class a number. Spellings that differ only in case, spacing, kind of dash or a final
// full stop are one class. The benign class is always kBenign.
class Labels {
 public:
  // `known` classes keep their numbers. An empty `benign` is "normal", "benign" or "0".
  Labels(std::span<const std::string> known, const std::string& benign);

  // Call before the first row of each file. If labels are `optional`, a row with none is benign.
  void Start(const Table& table, size_t column, bool optional = false);
  uint16_t Read(Table& table);
  // The class of that name. `where` starts the message if it cannot be one.
  uint16_t Named(const std::string& text, const std::string& where);

  // Each class in its known spelling, or else its most common one. Benign's is empty until seen.
  std::vector<std::string> Names() const;

 private:
  struct Class {
    std::string known_name;
    TextMap<size_t> spellings;
  };
  struct Seen {
    uint16_t id;
    size_t* count;
  };

  bool IsKnown(std::string_view name) const;
  Seen Identify(Table& table);
  Seen Enter(const std::string& name, const std::string& where, std::string_view hint = "");

  size_t column_ = 0;
  bool optional_ = false;
  // UNSW-NB15's raw files leave the category of a normal row empty, beside a flag of 0.
  bool blank_is_normal_ = false;
  std::optional<size_t> attack_flag_;
  TextMap<Seen> cells_;  // Of the current file.
  TextMap<uint16_t> ids_;
  std::deque<Class> classes_;  // Never moves the counts that `cells_` points to.
};

bool IsBenignWord(std::string_view key);

// Whether a folded text stands for no label, or is `unknown`, the name of an alert without a class.
bool IsNoClass(std::string_view key);

}  // namespace neuropulse
