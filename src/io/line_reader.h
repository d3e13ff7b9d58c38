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
  // Unless it is refused, a line over 1 MiB comes in pieces, which its reader may skip.
  enum LongLines : uint8_t { kRefuseLongLines, kSkipLongLines };

  explicit LineReader(const std::string& path) : LineReader(InputFile(path)) {}
  explicit LineReader(InputFile file, LongLines long_lines = kRefuseLongLines);
  ~LineReader();
  LineReader(const LineReader&) = delete;
  LineReader& operator=(const LineReader&) = delete;

  // `line` is valid until the next call. Returns false at the end.
  bool Next(std::string_view& line);
  // Makes Next give `rest`, the unread end of the last line, unless it is empty.
  void PutBack(std::string_view rest) { put_back_ = rest; }

  const std::string& name() const { return file_.name(); }
  size_t number() const { return number_; }  // Of the last line, from 1.
  bool is_cut() const { return is_cut_; }    // Whether the last line goes on in another piece.
  std::optional<double> Fraction() const { return file_.Fraction(); }

 private:
  class Decoder;

  bool Refill();

  InputFile file_;
  LongLines long_lines_;
  bool is_cut_ = false;
  std::string_view put_back_;
  std::string bytes_;
  std::unique_ptr<Decoder> decoder_;
  std::string text_;
  size_t start_ = 0;
  size_t number_ = 0;
  bool after_return_ = false;
  bool ended_ = false;
};

}  // namespace neuropulse
