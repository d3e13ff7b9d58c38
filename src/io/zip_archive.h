#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "io/input_file.h"

struct zip;

namespace neuropulse {

bool IsZip(InputFile& file);

// The files in a zip archive. Nothing is unpacked to disk. Several of them can be open at once.
class ZipArchive {
 public:
  struct Member {
    std::string name;  // The archive's path, a slash, and the path within it.
    uint64_t index = 0;
    uint64_t size = 0;
    uint64_t packed_size = 0;
  };

  // Throws Error if it is damaged, encrypted or past a limit.
  explicit ZipArchive(std::string path);

  // Without folders, and without the resource forks that macOS adds.
  const std::vector<Member>& members() const { return members_; }
  InputFile Open(const Member& member);

 private:
  std::shared_ptr<zip> Handle();

  std::string path_;
  std::vector<Member> members_;
  double most_growth_ = 0;  // Bytes that may come of each packed one.
  // A run may have more archives than descriptors, so only those stay open that are slow to list.
  std::weak_ptr<zip> handle_;
  std::shared_ptr<zip> kept_;
};

}  // namespace neuropulse
