#include "tables/numbers.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "support/property.h"

namespace neuropulse {
namespace {

std::optional<double> Number(std::string_view text, DecimalMark mark = DecimalMark::kUnknown) {
  const Cell cell = CellReader(mark).Read(text);
  return cell.kind == Cell::kNumber ? std::optional(cell.value) : std::nullopt;
}

TEST(Numbers, ClearShapesReadTheSameUnderAnyDecimalMark) {
  const std::vector<std::pair<std::string, double>> cases = {{"12", 12},
                                                             {"TRUE", 1},
                                                             {"False", 0},
                                                             {"+1", 1},
                                                             {"-0.5", -0.5},
                                                             {"0,125", 0.125},
                                                             {"12,5", 12.5},
                                                             {".5", 0.5},
                                                             {"5.", 5},
                                                             {"1E+3", 1000},
                                                             {"1,5e-1", 0.15},
                                                             {"1,234.5", 1234.5},
                                                             {"1.234,5", 1234.5},
                                                             {"1\u00A0234,5", 1234.5},
                                                             {"1'234", 1234},
                                                             {"1,234,567", 1234567},
                                                             {"1234.567", 1234.567},
                                                             {"\u22123", -3},
                                                             {"１２", 12},
                                                             {"0x000b", 11},
                                                             {"Infinity", HUGE_VAL},
                                                             {"-inf", -HUGE_VAL},
                                                             {"1e999", HUGE_VAL},
                                                             {"1e-999", 0}};
  for (const DecimalMark mark : {DecimalMark::kPoint, DecimalMark::kComma, DecimalMark::kUnknown}) {
    for (const auto& [text, value] : cases) EXPECT_EQ(Number(text, mark), value) << text;
  }
}

TEST(Numbers, ThreeDigitsAfterOneMarkNeedTheFilesStyle) {
  EXPECT_EQ(Number("1.234", DecimalMark::kPoint), 1.234);
  EXPECT_EQ(Number("1,234", DecimalMark::kPoint), 1234);
  EXPECT_EQ(Number("1.234", DecimalMark::kComma), 1234);
  EXPECT_EQ(Number("-1,234", DecimalMark::kComma), -1.234);
  EXPECT_EQ(CellReader(DecimalMark::kPointAssumed).Read("1,234").kind, Cell::kAmbiguous);
  EXPECT_EQ(CellReader(DecimalMark::kUnknown).Read("1.234").kind, Cell::kAmbiguous);
}

TEST(Numbers, OtherTextIsNotANumber) {
  for (const char* text : {"e5", ".", ",", "+", "1e", "--1", "1.2.3", "1,2,3", "12 ms", "5%", "0x",
                           "192.168.100.200", "1 23", "1.234.5", "#DIV/0!"}) {
    EXPECT_EQ(CellReader(DecimalMark::kPoint).Read(text).kind, Cell::kText) << text;
  }
  for (const char* text : {"-", "NaN", "N/A", "?", "NULL"}) {
    EXPECT_EQ(CellReader(DecimalMark::kPoint).Read(text).kind, Cell::kPlaceholder) << text;
  }
}

TEST(Numbers, AnyDoubleRoundTripsWithEitherMark) {
  CheckProperty([](double large, int16_t hundredths) {
    for (const double value : {large, 1 / large, hundredths / 100.0}) {
      std::string text = fmt::format("{}", value);
      RC_ASSERT(Number(text, DecimalMark::kPoint) == value);
      std::ranges::replace(text, '.', ',');
      RC_ASSERT(Number(text, DecimalMark::kComma) == value);
    }
  });
}

TEST(Numbers, KeysIgnoreCaseAndTheSpellingOfANumber) {
  CellReader reader(DecimalMark::kPoint);
  EXPECT_EQ(reader.Key("ＴCP\u00A0"), "tcp");
  EXPECT_EQ(reader.Key("udp."), "udp");
  EXPECT_EQ(reader.Key("6.0"), "6");
  EXPECT_EQ(reader.Key("-0"), "0");
  EXPECT_EQ(reader.Key("5G"), "5g");
}

}  // namespace
}  // namespace neuropulse
