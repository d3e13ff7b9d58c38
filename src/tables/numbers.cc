#include "tables/numbers.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <iterator>

#include "io/text.h"

namespace neuropulse {
namespace {

constexpr size_t kNone = std::string_view::npos;
constexpr std::array<std::string_view, 10> kPlaceholders = {"-",    "--",  "?",    "na",   "n/a",
                                                            "#n/a", "nan", "-nan", "null", "none"};

bool IsDigit(char c) { return c >= '0' && c <= '9'; }
bool IsBoolean(std::string_view folded) { return folded == "true" || folded == "false"; }
bool AllDigits(std::string_view text) { return std::ranges::all_of(text, IsDigit); }

// Digits in threes, as in 12,345,678, with any one mark between them.
bool IsGrouped(std::string_view text) {
  const size_t first = text.find_first_of(".,' ");
  if (first == 0 || first > 3 || text[0] == '0' || (text.size() - first) % 4 != 0) return false;
  for (size_t i = 0; i < text.size(); ++i) {
    if (i % 4 == first % 4 ? text[i] != text[first] : !IsDigit(text[i])) return false;
  }
  return true;
}

std::optional<double> ReadPlain(std::string_view text) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error == std::errc::invalid_argument || end != text.end() || std::isnan(value)) return {};
  if (error == std::errc::result_out_of_range) {
    value = text.find('-', 1) != kNone ? 0 : HUGE_VAL;
    return text[0] == '-' ? -value : value;
  }
  return value;
}

// Most cells are a few digits, with two or fewer after a point, which no decimal mark can change.
// Both sides of the division are exact, so it rounds as from_chars does.
std::optional<double> ReadShort(std::string_view text) {
  if (text.size() > 9 || !IsDigit(text[0])) return {};
  uint32_t digits = 0;
  size_t decimals = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    if (IsDigit(text[i])) {
      digits = digits * 10 + (text[i] - '0');
    } else if (text[i] == '.' && decimals == 0 && text.size() - i - 2 < 2) {
      decimals = text.size() - i - 1;
    } else {
      return {};
    }
  }
  return digits / std::array{1.0, 10.0, 100.0}[decimals];
}

std::optional<double> ReadHex(std::string_view digits) {
  uint32_t value = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value, 16);
  if (error != std::errc() || end != digits.end()) return {};
  return value;
}

Cell NumberOrText(std::optional<double> value) {
  return value ? Cell{Cell::kNumber, *value} : Cell{Cell::kText};
}

}  // namespace

Cell CellReader::Read(std::string_view text) {
  if (text.empty()) return {Cell::kEmpty};
  if (const std::optional<double> value = ReadShort(text)) return {Cell::kNumber, *value};
  if (mark_ == DecimalMark::kPoint || mark_ == DecimalMark::kPointAssumed) {
    if (const std::optional<double> value = ReadPlain(text)) return {Cell::kNumber, *value};
  }
  return ReadUnusual(text);
}

Cell CellReader::ReadUnusual(std::string_view text) {
  Fold(text, folded_);
  text = folded_;
  if (text.empty()) return {Cell::kEmpty};
  if (std::ranges::find(kPlaceholders, text) != kPlaceholders.end()) return {Cell::kPlaceholder};
  if (IsBoolean(text)) return {Cell::kNumber, text == "true" ? 1.0 : 0.0};
  double sign = 1;
  for (const std::string_view prefix : {"+", "-", "\u2212"}) {
    if (!text.starts_with(prefix)) continue;
    text.remove_prefix(prefix.size());
    sign = prefix == "+" ? 1 : -1;
    break;
  }
  if (text == "inf" || text == "infinity" || text == "\u221E")
    return {Cell::kNumber, sign * HUGE_VAL};
  Cell cell = text.starts_with("0x") ? NumberOrText(ReadHex(text.substr(2))) : ReadDigits(text);
  cell.value *= sign;
  return cell;
}

Cell CellReader::ReadDigits(std::string_view text) {
  const std::string_view digits = text.substr(0, text.find('e'));
  size_t mark = digits.find_last_of(".,");
  if (mark != kNone && text.size() == digits.size() && IsGrouped(digits)) {
    const bool point = digits[mark] == '.';
    const bool once = mark <= 3;
    const bool settled = mark_ == DecimalMark::kPoint || mark_ == DecimalMark::kComma ||
                         (mark_ == DecimalMark::kPointAssumed && point);
    if (once && !settled) return {Cell::kAmbiguous};
    const bool is_decimal_mark = point != (mark_ == DecimalMark::kComma);
    if (!once && point && is_decimal_mark) return {Cell::kText};  // It may be an address.
    if (!once || !is_decimal_mark) mark = kNone;
  }
  const std::string_view whole = digits.substr(0, mark);
  const std::string_view fraction = mark == kNone ? "" : digits.substr(mark + 1);
  const bool grouped = IsGrouped(whole) && (mark == kNone || whole.find(digits[mark]) == kNone);
  if (!AllDigits(fraction) || !(grouped || AllDigits(whole))) return {Cell::kText};
  plain_.clear();
  std::ranges::copy_if(whole, std::back_inserter(plain_), IsDigit);
  plain_.append(".").append(fraction).append(text.substr(digits.size()));
  return NumberOrText(ReadPlain(plain_));
}

bool IsLongCode(double value) {
  return std::abs(value) > 0x1p24 && std::abs(value) < 0x1p64 && value == std::floor(value);
}

std::string NumberKey(double value) {
  if (IsLongCode(value)) return fmt::format("{:.0f}", value);
  return fmt::format("{}", static_cast<float>(value) + 0.0F);  // -0 becomes 0.
}

std::string_view CellReader::Key(std::string_view text) {
  Fold(text, folded_);
  if (folded_.size() > 1 && folded_.back() == '.' && !IsDigit(folded_[0])) folded_.pop_back();
  if (folded_.find_first_of("0123456789") > 1 && !IsBoolean(folded_)) return folded_;
  if (const Cell cell = Read(text); cell.kind == Cell::kNumber) {
    folded_ = NumberKey(cell.value);
  }
  return folded_;
}

std::optional<char> ProvenDecimalMark(std::string_view text) {
  const size_t mark = text.find_last_of(".,");
  if (mark == kNone || CellReader(DecimalMark::kUnknown).Read(text).kind != Cell::kNumber)
    return {};
  return text.find(text[mark]) == mark ? text[mark] : '.';  // Only a comma can come twice.
}

}  // namespace neuropulse
