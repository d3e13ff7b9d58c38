#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>

#include "neuropulse/input.h"
#include "tables/table.h"

namespace neuropulse {

// The rows of several files in turn, or of a frame.
class TableSequence {
 public:
  // `on_file` sees each file before its first row.
  TableSequence(Input input, ProgressCallback progress, std::function<void(const Table&)> on_file);

  // For one table, which may have more rows after Next() has found none.
  TableSequence(std::shared_ptr<Table> table, const std::function<void(const Table&)>& on_file);

  // The table, at its next row. Null at the end.
  Table* Next();

  void Warn(const std::string& message) const {
    if (input_.warn) input_.warn(message);
  }

  // Names all the files, for a message.
  std::string name() const;

 private:
  std::unique_ptr<Table> Open(size_t index) const;

  Input input_;
  size_t count_;
  ProgressCallback progress_;
  std::function<void(const Table&)> on_file_;
  std::shared_ptr<Table> table_;
  size_t opened_ = 0;
  size_t rows_ = 0;
};

}  // namespace neuropulse
