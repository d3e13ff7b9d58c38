#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tables/header.h"
#include "tables/layouts.h"
#include "tables/numbers.h"

namespace neuropulse {

// Named columns, read one row at a time from a file or a frame. Failures throw Error.
class Table {
 public:
  Table(const Table&) = delete;
  Table& operator=(const Table&) = delete;
  virtual ~Table() = default;

  const std::string& name() const { return name_; }
  const Header& header() const { return header_; }
  const TableLayout& layout() const { return *layout_; }
  // A last column that is known to hold the labels. No name finds it.
  std::optional<size_t> given_labels() const {
    return keys_.size() < header_.columns.size() ? std::optional(keys_.size()) : std::nullopt;
  }

  // The column of that name, in any letter case and spacing. Throws if two fit equally well.
  std::optional<size_t> Find(std::string_view name) const;
  // Each of `names`. Throws if any is absent, saying that `wanted_by` needs it.
  std::vector<size_t> FindAll(const std::vector<std::string>& names,
                              std::string_view wanted_by) const;
  // The first names, for a message.
  std::string ColumnList() const;

  // For a column of numbers that lies in memory. Reading it there is much quicker.
  struct Numbers {
    const float* first;
    std::ptrdiff_t stride;
    std::ptrdiff_t rows;
  };
  virtual std::optional<Numbers> NumbersOf(size_t /*column*/) const { return std::nullopt; }

  // Moves to the next row that holds data. Returns false at the end.
  virtual bool Next() = 0;
  virtual std::optional<double> Fraction() const = 0;

  // These concern the current row. A text is valid until the next call.
  virtual std::string_view Text(size_t column) = 0;
  virtual std::string_view Key(size_t column) = 0;  // Empty for a missing value.
  virtual Cell Read(size_t column) = 0;             // Throws if it is ambiguous.
  virtual std::string WhereIsRow() const = 0;
  std::string Where(size_t column) const;

 protected:
  Table() = default;

  void Describe(std::string name, Header header, bool ends_with_labels = false);

 private:
  std::string name_;
  Header header_;
  std::vector<std::string> keys_;
  const TableLayout* layout_ = nullptr;
};

}  // namespace neuropulse
