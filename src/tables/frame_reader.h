#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "neuropulse/input.h"
#include "tables/table.h"

namespace neuropulse {

// The rows of a frame, which must outlive the reader.
class FrameReader final : public Table {
 public:
  explicit FrameReader(const DataFrame& frame);

  std::optional<Numbers> NumbersOf(size_t column) const override;

  bool Next() override { return ++row_ < rows_; }
  std::optional<double> Fraction() const override {
    return static_cast<double>(row_) / static_cast<double>(rows_);
  }

  std::string_view Text(size_t column) override;
  std::string_view Key(size_t column) override;
  Cell Read(size_t column) override;
  std::string WhereIsRow() const override;

 private:
  struct Word {
    std::string_view text;
    std::string key;
    Cell cell;
  };
  struct Source {
    const float* cells;
    std::ptrdiff_t stride;
    std::vector<Word> words;
  };

  float Number(size_t column) const {
    return sources_[column].cells[row_ * sources_[column].stride];
  }
  const Word& WordOf(size_t column) const;

  std::vector<Source> sources_;
  std::ptrdiff_t rows_;
  std::ptrdiff_t row_ = -1;
  Word missing_{.cell = {Cell::kEmpty}};
  std::string number_;
};

}  // namespace neuropulse
