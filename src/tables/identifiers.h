// Recognises columns that tell which row, host or moment a record is from, or what its class is.
// A model that learns them scores well on its own data set and nowhere else.
#pragma once

#include <deque>
#include <string_view>

#include "tables/layouts.h"

namespace neuropulse {

inline constexpr std::string_view kGivesAnswerAway = "gives the answer away";

// Each returns why the column is left out, or nothing.
std::string_view IdentifierByName(std::string_view name, const TableLayout& layout);
std::string_view IdentifierByText(std::string_view folded_cell);
std::string_view IdentifierByNumbers(const std::deque<float>& values);

}  // namespace neuropulse
