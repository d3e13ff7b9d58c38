#include <algorithm>
#include <memory>
#include <utility>

#include "base/fail.h"
#include "io/text.h"
#include "sources/logs/line_parser.h"
#include "sources/logs/log_time.h"
#include "tables/layouts.h"
#include "tables/row_splitter.h"

namespace neuropulse {
namespace {

constexpr size_t kAbsent = SIZE_MAX;

// CloudWatch gives AWS's rows without a header, and its exports put a time before each. Only the
// default fields can be told by their values. Further ones may follow them.
std::string AwsHeaderFor(std::string_view line) {
  constexpr std::string_view kDefault =
      "version account-id interface-id srcaddr dstaddr srcport dstport protocol packets bytes "
      "start end action log-status";
  RowSplitter cells(' ', '"');
  if (!cells.Feed(line) || cells.size() == 0) return "";
  const size_t first = ParseDateTime(cells[0]) ? 1 : 0;
  if (cells.size() < first + 14 || !cells[first + 2].starts_with("eni-")) return "";
  const std::string_view status = cells[first + 13];
  if (!status.ends_with("DATA") && (status != "OK" || !Address::Parse(cells[first + 4]))) return "";
  std::string header = fmt::format("{}{}", first == 1 ? "time " : "", kDefault);
  for (size_t i = first + 14; i < cells.size(); ++i) header += " other";
  return header;
}

// For the lines of some logs that cannot be read.
std::string_view AdviceFor(std::string_view line) {
  const auto has = [&](std::string_view text) { return line.find(text) != std::string_view::npos; };
  if (has("filterlog") && has(",match,")) {
    return "this is the filterlog of pfSense or OPNsense, which has single packets and no flows; "
           "have the firewall export NetFlow to `watch --netflow`, or give Suricata's EVE log";
  }
  if (has("eni-") && (has("ACCEPT") || has("REJECT") || has(" OK"))) {
    return "this is an AWS flow log in a custom format, and the order of its fields is unknown; "
           "put their names in a first line, as in: srcaddr dstaddr srcport dstport protocol "
           "packets bytes start end";
  }
  return "";
}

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
    auto key = keys.end();
    for (size_t i = 0; i < names.size() && key == keys.end(); ++i)
      key = std::ranges::find(keys, ColumnKey(names[i]));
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
    const std::string_view trimmed = Trim(line);
    if (trimmed.starts_with('#')) {
      ReadComment(trimmed);
      return nullptr;
    }
    if (line == header_ || (!row_ && !BindByRow(line))) return nullptr;
    if (row_->format().is_one_way && IsNfdumpTrailer(trimmed)) return nullptr;
    return Split(line) ? Fill() : nullptr;
  }

  std::string Complaint() const override {
    if (closest_.format != nullptr && closest_.missing.empty()) return "";
    if (!advice_.empty()) return std::string(advice_);
    if (closest_.found > closest_.missing.size()) {
      return fmt::format("a flow needs the {} columns {}, which it lacks{}", closest_.format->name,
                         ShortList(closest_.missing), closest_.format->advice);
    }
    return "it is not a capture, or a log of flows from Zeek, Suricata, Argus, nfdump, "
           "CICFlowMeter, AWS, Azure or GCP; a table of other columns needs its own model, from "
           "`train`";
  }

  std::string header() const override { return row_ ? header_ : ""; }

 private:
  void ReadComment(std::string_view line) {
    const size_t end = std::min(line.find_first_of("\t,;| "), line.size());
    const std::string_view value = line.substr(std::min(end + 1, line.size()));
    if (line.substr(0, end) == "#path") path_ = value;
    if (line.substr(0, end) != "#fields") return;
    row_.reset();  // What follows may be another kind of log.
    Bind(value);
    is_other_log_ = !row_;
    path_.clear();
  }

  // For a line that has no header above it. Returns whether it is a row nonetheless.
  bool BindByRow(std::string_view line) {
    constexpr size_t kMostTitleLines = 50;
    if (is_other_log_ || ++lines_without_header_ > kMostTitleLines) return false;
    const std::string aws_header = AwsHeaderFor(line);
    Bind(aws_header.empty() ? line : aws_header);
    if (advice_.empty()) advice_ = AdviceFor(line);
    return !aws_header.empty();
  }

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

  std::vector<const LogFormat*> Candidates() const {
    if (separator_ == ' ') return {&AwsFormat()};
    std::vector formats = {&ZeekFormat(), &ArgusFormat(), &NfdumpFormat(), &CicFormat(),
                           &AwsFormat()};
    for (const LogFormat& format : ZeekEventFormats()) {
      if (format.Fits(path_)) formats.push_back(&format);
    }
    return formats;
  }

  void Bind(std::string_view line) {
    separator_ = std::ranges::max({',', '\t', '|', ';'}, {},
                                  [&](char c) { return std::ranges::count(line, c); });
    if (line.find(separator_) == std::string_view::npos) separator_ = ' ';
    // Between tabs, a quote is the traffic's own, as in a user agent. Zeek escapes the byte 7F.
    splitter_ = std::make_unique<RowSplitter>(separator_, separator_ == '\t' ? '\x7F' : '"');
    has_spaced_labels_ = line.find("   label   ") != std::string_view::npos;
    if (!splitter_->Feed(Respaced(line))) return;
    std::vector<std::string> keys;
    for (size_t i = 0; i < splitter_->size(); ++i) keys.push_back(ColumnKey((*splitter_)[i]));
    while (!keys.empty() && keys.back().empty()) keys.pop_back();
    for (const LogFormat* format : Candidates()) {
      Match match = MatchFormat(*format, keys, label_);
      if (match.missing.empty()) {
        header_ = line;
        width_ = keys.size();
        row_ = std::make_unique<LogRow>(*format, Mark());
        row_->AllowSerialDates();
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
  std::string path_;  // Of the header to come.
  bool is_other_log_ = false;
  std::string_view advice_;
  bool totals_follow_ = false;
  size_t width_ = 0;
  size_t lines_without_header_ = 0;
  Match closest_;                // The last header of a known log, or else the most similar.
  std::unique_ptr<LogRow> row_;  // While that header holds.
};

}  // namespace

std::unique_ptr<LineParser> MakeColumnParser(const Input& input) {
  return std::make_unique<ColumnParser>(input);
}

}  // namespace neuropulse
