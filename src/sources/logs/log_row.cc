#include "sources/logs/log_row.h"

#include <array>
#include <cctype>
#include <charconv>
#include <cmath>
#include <utility>

#include "base/fail.h"
#include "io/text.h"
#include "net/protocols.h"
#include "sources/logs/log_time.h"

namespace neuropulse {

std::vector<std::string_view> FieldNames(const LogFormat& format, size_t field,
                                         const std::string& label) {
  if (label.empty() || !format.has_labels || field + 2 < format.fields.size())
    return format.fields[field];
  return field + 2 == format.fields.size() ? std::vector<std::string_view>{label}
                                           : std::vector<std::string_view>{};
}

std::string_view TakeItem(std::string_view& list) {
  const std::string_view item = list.substr(0, list.find(','));
  list.remove_prefix(std::min(item.size() + 1, list.size()));
  return item;
}

void LogRow::Reject(size_t field, std::string_view wanted) const {
  if (!Has(field)) Fail("it has no {}", format_.fields[field][0]);
  Fail("its {}, {}, is not {}", format_.fields[field][0], Quoted(Text(field)), wanted);
}

void LogRow::Require(std::initializer_list<size_t> fields) {
  for (const size_t field : fields) {
    if (Has(field) && Text(field)[0] >= '0' && Text(field)[0] <= '9') continue;
    const Cell cell = cells_.Read(Text(field));
    if (cell.kind == Cell::kEmpty || cell.kind == Cell::kPlaceholder) Reject(field, "a number");
  }
}

double LogRow::Number(size_t field, const Cell& cell, double highest) const {
  if (cell.kind == Cell::kEmpty || cell.kind == Cell::kPlaceholder) return 0;
  if (cell.kind == Cell::kAmbiguous) Reject(field, "clear about its decimal mark; give --decimal");
  if (cell.kind == Cell::kNumber && cell.value >= 0 && cell.value <= highest) return cell.value;
  Reject(field, fmt::format("a number from 0 to {:g}", highest));
}

uint64_t LogRow::Count(size_t field, double highest) {
  const std::string_view text = Text(field);
  uint64_t plain = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), plain);
  if (text.empty() ||
      (end == text.end() && error == std::errc() && static_cast<double>(plain) <= highest))
    return plain;
  Cell cell = whole_cells_.Read(text);
  if (cell.kind ==
      Cell::kAmbiguous) {  // In a whole number, the mark of 1.234 can only group digits.
    std::string digits(text);
    std::erase_if(digits, [](char c) { return c == '.' || c == ','; });
    cell = whole_cells_.Read(digits);
  }
  const double value = Number(field, cell, highest);
  if (value != std::floor(value)) Reject(field, "a whole number");
  return static_cast<uint64_t>(value);
}

Microseconds LogRow::Duration(size_t field, Microseconds unit) {
  // A clock that stepped back makes a flow end before it starts.
  if (Text(field).starts_with('-')) return {};
  const auto ticks = static_cast<double>(unit.count());
  return Microseconds(
      std::llround(ticks * Number(field, cells_.Read(Text(field)), kLongestSeconds * 1e6 / ticks)));
}

// Of the tools, only CICFlowMeter puts the year last. Otherwise a spreadsheet did, in its own
// order.
void LogRow::CheckSpreadsheetTime(size_t field, bool has_day_first) {
  constexpr size_t kShortestExact = 9;  // As in 1.7676036E+09.
  const std::string_view text = Text(field);
  if (text.substr(0, kShortestExact).find('E') != std::string_view::npos &&
      text.find("E+") != std::string_view::npos)
    Reject(field, "exact: a spreadsheet has rounded it; give the file as its tool wrote it");
  const DayOrder order = DayOrderOf(text);
  is_day_first_ |= order == DayOrder::kDayFirst;
  if (order == DayOrder::kAmbiguous && !is_day_first_ && !has_day_first)
    Reject(field, "clear about its day and month; save the times as 2024-04-17 19:38:12");
}

Microseconds LogRow::Time(size_t field, bool has_day_first) {
  const std::optional<Microseconds> time = ParseTime(Text(field), cells_);
  if (!time) Reject(field, "a time such as 2024-04-17 19:38:12 or 1713382692");
  CheckSpreadsheetTime(field, has_day_first);
  if (!may_have_serial_dates_ || Text(field).find(':') != std::string_view::npos) return *time;
  // A capture whose clock was never set begins in 1970, and later passes through such numbers.
  const std::optional<Microseconds> date = FromSerialDate(*time);
  if (!date) may_have_serial_dates_ = false;
  if (date && &format_ == &ArgusFormat()) {  // It writes both dates and seconds.
    Reject(field,
           "clear: it may be seconds since 1970 or a spreadsheet's days; save the times as "
           "dates");
  }
  return date.value_or(*time);
}

Address LogRow::Host(size_t field) const {
  if (const std::optional<Address> address = Address::Parse(Text(field))) return *address;
  Reject(field, "an IP address");
}

uint8_t LogRow::Protocol(size_t field) {
  constexpr std::array<std::pair<std::string_view, uint8_t>, 21> kNames = {
      {{"tcp", kTcp},
       {"udp", kUdp},
       {"icmp", kIcmp},
       {"ipv6-icmp", kIcmp6},
       {"icmp6", kIcmp6},
       {"icmpv6", kIcmp6},
       {"sctp", kSctp},
       {"igmp", 2},
       {"ipip", 4},
       {"ipv6", 41},
       {"rsvp", 46},
       {"gre", 47},
       {"esp", 50},
       {"ah", 51},
       {"ospf", 89},
       {"pim", 103},
       {"vrrp", 112},
       // Argus names these for what it finds in them.
       {"rtp", kUdp},
       {"rtcp", kUdp},
       {"udt", kUdp},
       {"ipnip", 4}}};
  const std::string_view text = Text(field);
  if (text.empty()) Reject(field, "");
  if (text[0] >= '0' && text[0] <= '9') return static_cast<uint8_t>(Count(field, 255));
  for (const auto& [name, number] : kNames) {
    if (std::ranges::equal(name, text, {}, {}, [](unsigned char c) { return std::tolower(c); }))
      return number;
  }
  const auto* const named =
      std::ranges::find(kNames, cells_.Key(text), [](const auto& one) { return one.first; });
  if (named != kNames.end()) return named->second;
  const auto fits = [](unsigned char c) {
    return std::isalnum(c) != 0 ||
           std::string_view("+-./_ ").find(static_cast<char>(c)) != std::string_view::npos;
  };
  if (!std::ranges::all_of(text, fits) || cells_.Read(text).kind != Cell::kText)
    Reject(field, "the name or number of a protocol");
  return kUnnamedProtocol;
}

}  // namespace neuropulse
