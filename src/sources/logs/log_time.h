#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "neuropulse/flows.h"
#include "tables/numbers.h"

namespace neuropulse {

inline constexpr double kLongestSeconds = 1e11;  // As a date, in the year 5138.

// Reads 2024-04-17T19:38:12.9+0200, with a space for the T, or slashes or dots for the dashes,, and
// CICFlowMeter's 15/07/2019 01:55:21 PM. A time without a zone is taken for UTC.
std::optional<Microseconds> ParseDateTime(std::string_view text);

// The same, or seconds or milliseconds since 1970.
std::optional<Microseconds> ParseTime(std::string_view text, CellReader& cells);

// What a date shows of the order of day and month: 15/07/2019 has the day first, 05/07/2019 may
// have either, and 2019-07-05 or 05.07.2019 raises no question.
enum class DayOrder : uint8_t { kPlain, kDayFirst, kAmbiguous };
DayOrder DayOrderOf(std::string_view date);

// A spreadsheet may save a date as its days since 1899-12-30, which ParseTime takes for seconds.
// Gives the date that such a time stands for, if that is from 1990 to 2099.
std::optional<Microseconds> FromSerialDate(Microseconds time);

}  // namespace neuropulse
