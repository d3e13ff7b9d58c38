#pragma once

#include <atomic>
#include <cstdio>
#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "io/posix.h"
#include "neuropulse/error.h"

namespace neuropulse {

// A file that appears whole or not at all: until Commit(), an older file of that name is untouched.
// "-" is standard output. It, pipes and devices are written directly. Failures throw Error.
class OutputFile {
 public:
  // Checks that the file can be written and is none of `inputs`, and creates nothing yet.
  explicit OutputFile(std::string path, std::span<const std::string> inputs = {});
  ~OutputFile();
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  // Keeps others who lock the same file waiting until this object ends. If it has to wait itself,
  // it calls `on_wait` first. The file need not exist.
  void Lock(const std::function<void()>& on_wait);

  // Whether Commit() will replace a file that has content.
  bool ReplacesContent() const;

  void Write(std::string_view bytes);
  void Commit();

  bool is_standard_output() const { return file_ == stdout; }

  // Deletes what has been written to files that are not committed, and their locks. A handler of a
  // signal that ends the program may call it.
  static void RemoveUnfinished();

 private:
  std::filesystem::path LockPath() const;
  void Open();
  void Check(bool succeeded) const;

  std::string name_;
  std::filesystem::path target_;  // Empty when writing directly.
  std::filesystem::path temporary_;
  std::atomic<std::string*>* listed_ = nullptr;  // Where RemoveUnfinished() finds `temporary_`.
  std::FILE* file_ = nullptr;
  Descriptor lock_;
  std::atomic<std::string*>* listed_lock_ = nullptr;
};

}  // namespace neuropulse
