#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <string>

#include "io/archive.h"
#include "io/posix.h"

namespace neuropulse {

// Where one follower keeps its state. docs/operations.md gives the format. Failures throw Error.
class StateFolder {
 public:
  // Creates it, and keeps any other process out.
  explicit StateFolder(const std::filesystem::path& folder);

  const std::string& file() const { return file_; }

  // Returns false if nothing was saved. A damaged file is set aside, and `warn` is told.
  bool Load(const std::function<void(Loader&)>& load,
            const std::function<void(const std::string&)>& warn) const;
  // Returns the size of the file.
  size_t Save(const std::function<void(Saver&)>& save) const;

 private:
  Descriptor lock_;
  std::string file_;
};

}  // namespace neuropulse
