#include "sources/logs/log_time.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace neuropulse {
namespace {

namespace chrono = std::chrono;

class Scanner {
 public:
  explicit Scanner(std::string_view text) : rest_(text) {}

  bool Take(std::string_view text) {
    const bool found = rest_.starts_with(text);
    if (found) rest_.remove_prefix(text.size());
    return found;
  }

  // A number of at most `digits` digits. Its absence spoils the whole.
  int Number(int digits) {
    int value = 0;
    spoiled_ |= !AtDigit();
    for (; digits > 0 && AtDigit(); --digits) value = 10 * value + TakeDigit();
    return value;
  }

  Microseconds Fraction() {
    Microseconds value{};
    for (Microseconds unit(100'000); AtDigit(); unit /= 10) value += unit * TakeDigit();
    return value;
  }

  void Require(bool condition) { spoiled_ |= !condition; }
  bool Succeeded() const { return !spoiled_ && rest_.empty(); }

 private:
  bool AtDigit() const { return !rest_.empty() && rest_[0] >= '0' && rest_[0] <= '9'; }
  int TakeDigit() { return std::exchange(rest_, rest_.substr(1))[0] - '0'; }

  std::string_view rest_;
  bool spoiled_ = false;
};

chrono::sys_days Date(Scanner& text) {
  int year = text.Number(4);
  text.Require(text.Take("-") || text.Take("/") || text.Take("."));
  const int month = text.Number(2);
  text.Require(text.Take("-") || text.Take("/") || text.Take("."));
  int day = text.Number(4);
  if (day > year) std::swap(day, year);
  const chrono::year_month_day date = chrono::year(year) / month / std::min(day, 32);
  text.Require(date.ok() && year >= 1970);
  return date;
}

Microseconds TimeOfDay(Scanner& text) {
  int hour = text.Number(2);
  text.Require(text.Take(":"));
  const int minute = text.Number(2);
  const int second = text.Take(":") ? text.Number(2) : 0;
  const Microseconds fraction = text.Take(".") ? text.Fraction() : Microseconds();
  text.Require(hour < 24 && minute < 60 && second <= 60);
  if (text.Take(" AM")) hour %= 12;
  if (text.Take(" PM")) hour = hour % 12 + 12;
  return chrono::hours(hour) + chrono::minutes(minute) + chrono::seconds(second) + fraction;
}

chrono::minutes Zone(Scanner& text) {
  const bool east = text.Take("+");
  if (!east && !text.Take("-")) {
    text.Take("Z");
    return {};
  }
  const int hours = text.Number(2);
  text.Take(":");
  return chrono::minutes((east ? 1 : -1) * (60 * hours + text.Number(2)));
}

}  // namespace

std::optional<Microseconds> ParseDateTime(std::string_view text) {
  Scanner scanner(text);
  Microseconds time = Date(scanner).time_since_epoch();
  scanner.Require(scanner.Take("T") || scanner.Take(" "));
  time += TimeOfDay(scanner);
  time -= Zone(scanner);
  return scanner.Succeeded() ? std::optional(time) : std::nullopt;
}

std::optional<Microseconds> ParseTime(std::string_view text, CellReader& cells) {
  if (text.find(':') != std::string_view::npos) return ParseDateTime(text);
  const Cell cell = cells.Read(text);
  if (cell.kind != Cell::kNumber || cell.value < 0 || cell.value > 1000 * kLongestSeconds)
    return std::nullopt;
  return Microseconds(std::llround(cell.value * (cell.value > kLongestSeconds ? 1e3 : 1e6)));
}

DayOrder DayOrderOf(std::string_view date) {
  Scanner scanner(date);
  const int first = scanner.Number(2);
  if (!scanner.Take("/") && !scanner.Take("-")) return DayOrder::kPlain;
  if (first > 12) return DayOrder::kDayFirst;
  return first == scanner.Number(2) ? DayOrder::kPlain : DayOrder::kAmbiguous;
}

std::optional<Microseconds> FromSerialDate(Microseconds time) {
  constexpr chrono::sys_days kFirstDay = chrono::year(1899) / 12 / 30;
  const auto serial = [&](int year) {
    return chrono::seconds((chrono::sys_days(chrono::year(year) / 1 / 1) - kFirstDay).count());
  };
  if (time < serial(1990) || time >= serial(2100)) return std::nullopt;
  return (time - serial(1970)) * (chrono::days(1) / chrono::seconds(1));
}

}  // namespace neuropulse
