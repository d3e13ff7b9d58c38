#include "support/files.h"

#include <cstdlib>
#include <fstream>
#include <iterator>

namespace neuropulse {

Scratch::Scratch() {
  std::string pattern = std::filesystem::temp_directory_path() / "neuropulse-XXXXXX";
  folder_ = mkdtemp(pattern.data());
}

Scratch::~Scratch() { std::filesystem::remove_all(folder_); }

std::string Scratch::Write(std::string_view bytes, std::string_view name) const {
  std::ofstream(Path(name), std::ios::binary) << bytes;
  return Path(name);
}

size_t Scratch::FileCount() const {
  return std::distance(std::filesystem::directory_iterator(folder_), {});
}

std::string ReadBytes(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

}  // namespace neuropulse
