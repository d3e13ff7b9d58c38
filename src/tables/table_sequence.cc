#include "tables/table_sequence.h"

#include <algorithm>
#include <utility>

#include "base/fail.h"
#include "tables/frame_reader.h"
#include "tables/srsran_reader.h"
#include "tables/table_reader.h"

namespace neuropulse {

TableSequence::TableSequence(Input input, ProgressCallback progress,
                             std::function<void(const Table&)> on_file)
    : input_(std::move(input)),
      count_(input_.frame != nullptr ? 1 : input_.files.size()),
      progress_(std::move(progress)),
      on_file_(std::move(on_file)) {
  if (count_ == 0) Fail("there are no files to read");
}

TableSequence::TableSequence(std::shared_ptr<Table> table,
                             const std::function<void(const Table&)>& on_file)
    : count_(1), table_(std::move(table)), opened_(1) {
  on_file(*table_);
}

std::unique_ptr<Table> TableSequence::Open(size_t index) const {
  if (input_.frame != nullptr) return std::make_unique<FrameReader>(*input_.frame);
  const auto lines = std::make_shared<TableLines>(input_.files[index]);
  const auto first = std::ranges::find_if(
      lines->first(), [](const std::string& line) { return !Trim(line).empty(); });
  if (first != lines->first().end() && BeginsJson(*first))
    return std::make_unique<SrsranReader>(lines);
  return std::make_unique<TableReader>(lines, input_.decimal);
}

Table* TableSequence::Next() {
  constexpr size_t kRowsBetweenReports = 512;
  while (!table_ || !table_->Next()) {
    if (opened_ == count_) {
      if (progress_) progress_({"reading", 1, ""});
      return nullptr;
    }
    table_.reset();
    table_ = Open(opened_++);
    on_file_(*table_);
  }
  if (progress_ && ++rows_ % kRowsBetweenReports == 0) {
    if (const std::optional<double> fraction = table_->Fraction()) {
      const double files_done = static_cast<double>(opened_ - 1) + *fraction;
      progress_({"reading", std::min(files_done / static_cast<double>(count_), 0.99), ""});
    } else {
      progress_({});
    }
  }
  return table_.get();
}

std::string TableSequence::name() const {
  if (input_.frame != nullptr) return input_.frame->name;
  const std::string last = table_ ? table_->name() : input_.files.back();
  return opened_ > 1 ? fmt::format("{} and the files before it", last) : last;
}

}  // namespace neuropulse
