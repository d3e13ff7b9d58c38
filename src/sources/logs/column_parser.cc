#include <algorithm>
#include <memory>
#include <utility>

#include "base/fail.h"
#include "io/text.h"
#include "sources/logs/line_parser.h"
#include "tables/layouts.h"
#include "tables/row_splitter.h"

namespace neuropulse {
namespace {

constexpr size_t kAbsent = SIZE_MAX;

// Where a header has the fields of a format.
struct Match {
  const LogFormat* format = nullptr;
  std::vector<size_t> columns = {};
  std::vector<std::string> missing = {};  // Of those that it requires.
  size_t found = 0;
};

Match MatchFormat(const LogFormat& format, const std::vector<std::string>& keys,
                  const std::string& label) {
  Match match{&format};
  for (size_t field = 0; field < format.fields.size(); ++field) {
    const std::vector<std::string_view> names = FieldNames(format, field, label);
    const auto key = std::ranges::find_first_of(keys, names, {}, {}, ColumnKey);
    const bool is_required = field < format.required;
    match.columns.push_back(key == keys.end() ? kAbsent : key - keys.begin());
    if (is_required && key == keys.end()) match.missing.emplace_back(names[0]);
    match.found += is_required && key != keys.end() ? 1 : 0;
  }
  return match;
}

class ColumnParser : public LineParser {
 public:
  explicit ColumnParser(const Input& input) : decimal_(input.decimal), label_(input.label) {}

  LogRow* Parse(std::string_view line) override {
    constexpr std::string_view kZeekHeader = "#fields";
    constexpr size_t kMostTitleLines = 50;
    const std::string_view trimmed = Trim(line);
    if (trimmed.starts_with(kZeekHeader)) {
      row_.reset();  // What follows may be another kind of log.
      Bind(trimmed.substr(std::min(trimmed.size(), kZeekHeader.size() + 1)));
      return nullptr;
    }
    if (trimmed.starts_with('#') || line == header_) return nullptr;
    if (!row_) {
      if (++lines_without_header_ <= kMostTitleLines) Bind(line);
      return nullptr;
    }
    if (row_->format().is_one_way && IsNfdumpTrailer(trimmed)) return nullptr;
    return Split(line) ? Fill() : nullptr;
  }

  std::string Complaint() const override {
    if (closest_.format != nullptr && closest_.missing.empty()) return "";
    if (closest_.found > closest_.missing.size()) {
      return fmt::format("a flow needs the {} columns {}, which it lacks{}", closest_.format->name,
                         ShortList(closest_.missing), closest_.format->advice);
    }
    return "it is not a capture, or a log of flows from Zeek, Suricata, Argus, nfdump or "
           "CICFlowMeter; a table of other columns needs its own model, from `train`";
  }

  std::string header() const override { return row_ ? header_ : ""; }

 private:
  // Its last lines are "Summary", the names of some totals, and those totals.
  bool IsNfdumpTrailer(std::string_view line) {
    const bool are_totals = std::exchange(totals_follow_, line.starts_with("flows"));
    return are_totals || totals_follow_ || line.starts_with("Summary") ||
           line.starts_with("No match");
  }

  // IoT-23's logs have three spaces, not a tab, before each of their two labels.
  std::string_view Respaced(std::string_view line) {
    if (!has_spaced_labels_) return line;
    respaced_ = line;
    for (int label = 0; label < 2; ++label) {
      const size_t at = respaced_.rfind("   ");
      if (at != std::string::npos) respaced_.replace(at, 3, 1, separator_);
    }
    return respaced_;
  }

  // Returns false for a row of empty cells. No cell of a log runs over two lines.
  bool Split(std::string_view line) {
    if (splitter_->Feed(Respaced(line))) return !splitter_->blank();
    splitter_->Reset();
    Fail("a quote is not closed");
  }

  void Bind(std::string_view line) {
    separator_ = std::ranges::max({',', '\t', '|', ';'}, {},
                                  [&](char c) { return std::ranges::count(line, c); });
    splitter_ = std::make_unique<RowSplitter>(separator_, '"');
    has_spaced_labels_ = line.find("   label   ") != std::string_view::npos;
    if (!splitter_->Feed(Respaced(line))) return;
    std::vector<std::string> keys;
    for (size_t i = 0; i < splitter_->size(); ++i) keys.push_back(ColumnKey((*splitter_)[i]));
    while (!keys.empty() && keys.back().empty()) keys.pop_back();
    for (const LogFormat* format : {&ZeekFormat(), &ArgusFormat(), &NfdumpFormat(), &CicFormat()}) {
      Match match = MatchFormat(*format, keys, label_);
      if (match.missing.empty()) {
        header_ = line;
        width_ = keys.size();
        row_ = std::make_unique<LogRow>(*format, Mark());
        closest_ = std::move(match);
        return;
      }
      const bool was_bound = closest_.format != nullptr && closest_.missing.empty();
      if (!was_bound && match.found > closest_.found) closest_ = std::move(match);
    }
  }

  // The tools write points. A spreadsheet that saves with semicolons may have changed them.
  DecimalMark Mark() const {
    if (decimal_ != Decimal::kAuto)
      return decimal_ == Decimal::kComma ? DecimalMark::kComma : DecimalMark::kPoint;
    return separator_ == ';' ? DecimalMark::kUnknown : DecimalMark::kPoint;
  }

  LogRow* Fill() {
    const RowSplitter& cells = *splitter_;
    size_t width = cells.size();
    while (width > width_ && cells[width - 1].empty()) --width;
    if (width != width_) Fail("it has {} cells, and the header {}", width, width_);
    for (size_t field = 0; field < closest_.columns.size(); ++field) {
      row_->Set(field, closest_.columns[field] == kAbsent ? "" : cells[closest_.columns[field]]);
    }
    return row_.get();
  }

  Decimal decimal_;
  std::string label_;
  bool has_spaced_labels_ = false;
  std::string respaced_;
  char separator_ = ',';
  std::unique_ptr<RowSplitter> splitter_;
  std::string header_;
  bool totals_follow_ = false;
  size_t width_ = 0;
  size_t lines_without_header_ = 0;
  Match closest_;                // The last header of flows, or else the most similar.
  std::unique_ptr<LogRow> row_;  // While that header holds.
};

}  // namespace

std::unique_ptr<LineParser> MakeColumnParser(const Input& input) {
  return std::make_unique<ColumnParser>(input);
}

}  // namespace neuropulse
