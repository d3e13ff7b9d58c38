#include "tables/frame_reader.h"

#include <fmt/format.h>

#include <cmath>
#include <utility>

#include "base/fail.h"
#include "io/text.h"

namespace neuropulse {

FrameReader::FrameReader(const DataFrame& frame) : rows_(static_cast<std::ptrdiff_t>(frame.rows)) {
  CellReader reader(DecimalMark::kPointAssumed);
  Header header;
  const auto add = [&](const DataFrame::Column& column) {
    header.columns.push_back({std::string(Trim(column.name)), column.nominal});
    Source& source = sources_.emplace_back(Source{column.cells, column.stride, {}});
    for (const std::string& word : column.words) {
      const std::string_view text = Trim(word);
      source.words.push_back(
          {text, std::string(text == "?" ? "" : reader.Key(text)), reader.Read(text)});
    }
  };
  for (const DataFrame::Column& column : frame.columns) add(column);
  if (frame.labels) add(*frame.labels);
  Describe(frame.name, std::move(header), frame.labels.has_value());
}

std::optional<Table::Numbers> FrameReader::NumbersOf(size_t column) const {
  const Source& source = sources_[column];
  if (!source.words.empty()) return std::nullopt;
  return Numbers{source.cells, source.stride, rows_};
}

const FrameReader::Word& FrameReader::WordOf(size_t column) const {
  const float index = Number(column);
  const std::vector<Word>& words = sources_[column].words;
  return index >= 0 && index < static_cast<double>(words.size()) ? words[static_cast<size_t>(index)]
                                                                 : missing_;
}

std::string_view FrameReader::Text(size_t column) {
  if (!sources_[column].words.empty()) return WordOf(column).text;
  number_ = std::isnan(Number(column)) ? "" : NumberKey(Number(column));
  return number_;
}

std::string_view FrameReader::Key(size_t column) {
  return sources_[column].words.empty() ? Text(column) : WordOf(column).key;
}

Cell FrameReader::Read(size_t column) {
  if (sources_[column].words.empty()) {
    const float number = Number(column);
    return {std::isnan(number) ? Cell::kEmpty : Cell::kNumber, number};
  }
  const Cell cell = WordOf(column).cell;
  if (cell.kind == Cell::kAmbiguous) {
    Fail("{}: the text {} may be a fraction or thousands; make the column numeric", Where(column),
         Quoted(Text(column)));
  }
  return cell;
}

std::string FrameReader::WhereIsRow() const { return fmt::format("{}, row {}", name(), row_); }

}  // namespace neuropulse
