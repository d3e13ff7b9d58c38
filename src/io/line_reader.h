#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "io/input_file.h"

namespace neuropulse {

inline constexpr size_t kMaxLineBytes = size_t{1} << 20;

// The lines of a text file as valid UTF-8, without their LF, CRLF or CR. A byte order mark names
// the encoding. Without one it is UTF-8, and a byte that does not fit becomes U+FFFD.
class LineReader {
 public:
  enum LongLines : uint8_t { kRefuseLongLines, kSkipLongLines };

  explicit LineReader(const std::string& path) : LineReader(InputFile(path)) {}
  explicit LineReader(InputFile file, LongLines long_lines = kRefuseLongLines);
  ~LineReader();
  LineReader(const LineReader&) = delete;
  LineReader& operator=(const LineReader&) = delete;

  // `line` is valid until the next call. Returns false at the end.
  bool Next(std::string_view& line);

  const std::string& name() const { return file_.name(); }
  size_t number() const { return number_; }            // Of the last line, from 1.
  bool was_too_long() const { return was_too_long_; }  // Then most of the last line is missing.
  std::optional<double> Fraction() const { return file_.Fraction(); }

 private:
  class Decoder;

  bool Refill();

  InputFile file_;
  LongLines long_lines_;
  bool was_too_long_ = false;
  std::string bytes_;
  std::unique_ptr<Decoder> decoder_;
  std::string text_;
  size_t start_ = 0;
  size_t number_ = 0;
  bool after_return_ = false;
  bool ended_ = false;
};

}  // namespace neuropulse
