#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>

#include "neuropulse/input.h"
#include "tables/table_reader.h"

namespace neuropulse {

// The rows of several files in turn.
class TableSequence {
 public:
  // `on_file` sees each file before its first row.
  TableSequence(Input input, ProgressCallback progress,
                std::function<void(const TableReader&)> on_file);

  // The table, at its next row. Null at the end.
  TableReader* Next();

  void Warn(const std::string& message) const {
    if (input_.warn) input_.warn(message);
  }

  // Names all the files, for a message.
  std::string name() const;

 private:
  Input input_;
  ProgressCallback progress_;
  std::function<void(const TableReader&)> on_file_;
  std::optional<TableReader> table_;
  size_t opened_ = 0;
  size_t rows_ = 0;
};

}  // namespace neuropulse
