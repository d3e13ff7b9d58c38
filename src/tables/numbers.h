// Numbers as people and spreadsheets write them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace neuropulse {

// A cell's own shape decides how it is read, except for 1.234 and 1,234. This settles those.
enum class DecimalMark : uint8_t {
  kPoint,
  kComma,
  kPointAssumed,  // 1.234 is a fraction, and 1,234 is ambiguous.
  kUnknown,       // Both are ambiguous.
};

struct Cell {
  enum Kind : uint8_t {
    kNumber,
    kEmpty,
    kPlaceholder,  // "-", "NaN", "n/a" and the like: missing if the column is numeric.
    kAmbiguous,
    kText,
  };
  Kind kind = kText;
  double value = 0;
};

class CellReader {
 public:
  explicit CellReader(DecimalMark mark) : mark_(mark) {}

  Cell Read(std::string_view text);

  // The form in which categories and labels are compared: folded, with no final full stop, and 6.0
  // is 6. It is valid until the next call.
  std::string_view Key(std::string_view text);

 private:
  Cell ReadUnusual(std::string_view text);
  Cell ReadDigits(std::string_view text);

  DecimalMark mark_;
  std::string folded_;
  std::string plain_;
};

// Whether it is a whole number so large that a float may not tell it from the next.
bool IsLongCode(double value);

// What CellReader::Key gives for a number. Any but a long code is rounded to a float.
std::string NumberKey(double value);

// The decimal mark that `text` proves to be in use, if it is a number that proves one.
std::optional<char> ProvenDecimalMark(std::string_view text);

}  // namespace neuropulse
