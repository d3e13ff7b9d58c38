#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace neuropulse {

// The bytes of a file, or of standard input for "-". Content in gzip, xz, zstd or bzip2 is
// decompressed. Damage, and a file that ends too early, throw Error.
class InputFile {
 public:
  struct Source {
    std::function<size_t(std::span<char>)> read;  // As Read(), but of the stored bytes.
    uint64_t size = 0;                            // 0 if it is unknown.
    uint64_t most_bytes = UINT64_MAX;             // Once they are decompressed.
  };

  InputFile(std::string name, Source source);
  explicit InputFile(const std::string& path);
  // From the start of a file that is open already. It moves the descriptor's offset.
  InputFile(int descriptor, std::string name);
  ~InputFile();
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;
  InputFile(InputFile&& other) noexcept;

  const std::string& name() const { return name_; }

  // The first `count` bytes, or all if there are fewer, which are then still read. Call it first.
  std::string_view Peek(size_t count);

  // Fills `out`, or as much as is left, and returns that count.
  size_t Read(std::span<char> out);

  // Appends `count` bytes, or as many as are left. Returns false if there were none.
  bool Append(std::string& bytes, size_t count);

  // The share of the file that has been read, if its size is known.
  std::optional<double> Fraction() const;

 private:
  struct State;

  std::string name_;
  std::unique_ptr<State> state_;
  std::string peeked_;
};

}  // namespace neuropulse
