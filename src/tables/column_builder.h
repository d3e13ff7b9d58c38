#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "base/records.h"
#include "io/text.h"
#include "tables/table.h"

namespace neuropulse {

// Gathers one column in a single pass, at four bytes a cell, and then decides what it holds.
class ColumnBuilder {
 public:
  // A nominal column is categorical by its file's word, and may still be an identifier.
  enum Type : uint8_t { kInferred, kNumeric, kCategorical, kNominal };

  explicit ColumnBuilder(Type type) : type_(type) {}

  bool forced() const { return type_ == kNumeric || type_ == kCategorical; }

  void Add(Table& table, size_t column);

  // Fills in `feature` and moves the values out, or returns why the column is left out. Throws
  // Error for a few words among numbers.
  std::string Finish(Feature& feature, std::deque<float>& values);

 private:
  struct Word {
    size_t count = 0;
    uint32_t id = 0;
  };

  float Intern(std::string_view key);
  void KeepLongCode(double value);
  bool IsCategorical() const;
  std::string_view TextIdentifier() const;
  std::string MakeCategories(Feature& feature);

  Type type_;
  std::deque<float> cells_;  // A word is a NaN that carries its id.
  TextMap<Word> words_;
  // With their rows, in case the column turns out to be categorical.
  std::deque<std::pair<size_t, double>> long_codes_;
  std::set<double> distinct_codes_;
  size_t numbers_ = 0;
  size_t texts_ = 0;        // Placeholders count as neither.
  std::string first_text_;  // Where it is, and what.
};

}  // namespace neuropulse
