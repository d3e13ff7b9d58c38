#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>

namespace neuropulse {

// The bytes of a file, or of standard input for "-". Content in gzip, xz, zstd or bzip2 is
// decompressed. Damage, and a file that ends too early, throw Error.
class InputFile {
 public:
  explicit InputFile(const std::string& path);
  ~InputFile();
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;

  const std::string& name() const { return name_; }

  // Appends `count` bytes, or as many as are left. Returns false if there were none.
  bool Append(std::string& bytes, size_t count);

  // The share of the file that has been read, if its size is known.
  std::optional<double> Fraction() const;

 private:
  struct State;

  std::string name_;
  std::unique_ptr<State> state_;
};

}  // namespace neuropulse
