#include "tables/table_sequence.h"

#include <algorithm>
#include <utility>

#include "base/fail.h"

namespace neuropulse {

TableSequence::TableSequence(Input input, ProgressCallback progress,
                             std::function<void(const TableReader&)> on_file)
    : input_(std::move(input)), progress_(std::move(progress)), on_file_(std::move(on_file)) {
  if (input_.files.empty()) Fail("there are no files to read");
}

TableReader* TableSequence::Next() {
  constexpr size_t kRowsBetweenReports = 4096;
  while (!table_ || !table_->Next()) {
    if (opened_ == input_.files.size()) {
      if (progress_) progress_({"reading", 1, ""});
      return nullptr;
    }
    on_file_(table_.emplace(input_.files[opened_++], input_.decimal));
  }
  if (progress_ && ++rows_ % kRowsBetweenReports == 0) {
    if (const std::optional<double> fraction = table_->Fraction()) {
      const double files_done = static_cast<double>(opened_ - 1) + *fraction;
      progress_(
          {"reading", std::min(files_done / static_cast<double>(input_.files.size()), 0.99), ""});
    }
  }
  return &*table_;
}

std::string TableSequence::name() const {
  const std::string last = table_ ? table_->name() : input_.files.back();
  return opened_ > 1 ? fmt::format("{} and the files before it", last) : last;
}

}  // namespace neuropulse
