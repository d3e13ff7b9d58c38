#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <memory>
#include <random>
#include <tuple>
#include <utility>

#include "base/fail.h"
#include "io/output_file.h"

namespace neuropulse {
namespace {

namespace fs = std::filesystem;

// The descriptor of standard output or error if `path` is that file, as /dev/stdout is.
std::FILE* StandardStream(const std::string& path) {
  std::error_code ignored;
  if (path == "-" || fs::equivalent(path, "/dev/stdout", ignored)) return stdout;
  return fs::equivalent(path, "/dev/stderr", ignored) ? stderr : nullptr;
}

// Whoever takes a name out owns it, so a signal handler needs no lock.
std::array<std::atomic<std::string*>, 16> unfinished;

std::atomic<std::string*>* ListAsUnfinished(const fs::path& path) {
  auto name = std::make_unique<std::string>(path);
  for (std::atomic<std::string*>& place : unfinished) {
    std::string* none = nullptr;
    if (!place.compare_exchange_strong(none, name.get())) continue;
    std::ignore = name.release();
    return &place;
  }
  return nullptr;
}

}  // namespace

void OutputFile::RemoveUnfinished() {
  for (std::atomic<std::string*>& place : unfinished) {
    if (const std::string* name = place.exchange(nullptr)) unlink(name->c_str());
  }
}

OutputFile::OutputFile(std::string path, std::span<const std::string> inputs)
    : name_(std::move(path)), file_(StandardStream(name_)) {
  std::error_code ignored;
  for (const std::string& input : inputs) {
    if (name_ != "-" && fs::equivalent(name_, input == "-" ? "/dev/stdin" : input, ignored)) {
      Fail("{}: the output would overwrite an input", name_);
    }
  }
  if (name_ == "-") name_ = "standard output";
  if (file_ != nullptr) return;
  const fs::file_status status = fs::status(name_, ignored);
  if (name_.empty() || name_.back() == '/' || fs::is_directory(status)) {
    Fail("'{}': the output needs the name of a file, not a folder", name_);
  }
  if (fs::exists(status)) Check(access(name_.c_str(), W_OK) == 0);
  if (fs::exists(status) && !fs::is_regular_file(status)) return;
  target_ = fs::weakly_canonical(fs::absolute(name_), ignored);  // Follows links.
  Check(access(target_.parent_path().c_str(), W_OK) == 0);
}

OutputFile::~OutputFile() {
  if (file_ != nullptr && file_ != stdout && file_ != stderr) std::fclose(file_);
  if (!temporary_.empty()) unlink(temporary_.c_str());
  if (listed_ != nullptr) delete listed_->exchange(nullptr);
  if (listed_lock_ != nullptr) delete listed_lock_->exchange(nullptr);
  if (lock_) unlink(LockPath().c_str());
}

fs::path OutputFile::LockPath() const {
  constexpr size_t kMostNameBytes = 200;
  return target_.parent_path() /
         ("." + target_.filename().string().substr(0, kMostNameBytes) + ".lock");
}

// The lock is on a file of its own, because the target may not exist and Commit() replaces it. Its
// holder deletes that file before it lets go, so a lock on a deleted file has to be taken again.
void OutputFile::Lock(const std::function<void()>& on_wait) {
  if (target_.empty()) return;
  const fs::path path = LockPath();
  for (bool has_waited = false; !lock_;) {
    Descriptor lock(open(path.c_str(), O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666));
    if (!lock) FailWithErrno(path.string() + ": cannot lock");
    if (flock(lock.get(), LOCK_EX | LOCK_NB) != 0) {
      if (!std::exchange(has_waited, true)) on_wait();
      if (flock(lock.get(), LOCK_EX) != 0) FailWithErrno(path.string() + ": cannot lock");
    }
    struct stat held = {};
    struct stat named = {};
    Check(fstat(lock.get(), &held) == 0);
    if (stat(path.c_str(), &named) == 0 && named.st_ino == held.st_ino) lock_ = std::move(lock);
  }
  listed_lock_ = ListAsUnfinished(path);
}

bool OutputFile::ReplacesContent() const {
  std::error_code error;
  return fs::file_size(target_, error) > 0 && !error;
}

void OutputFile::Check(bool succeeded) const {
  if (!succeeded) Fail("{}: cannot write: {}", name_, std::strerror(errno));
}

void OutputFile::Open() {
  if (file_ != nullptr) return;
  if (!target_.empty()) {
    temporary_ = target_.parent_path() / fmt::format(".neuropulse-{:08x}", std::random_device()());
    listed_ = ListAsUnfinished(temporary_);
  }
  file_ = target_.empty() ? std::fopen(name_.c_str(), "we") : std::fopen(temporary_.c_str(), "wxe");
  Check(file_ != nullptr);
  struct stat old = {};
  if (stat(target_.c_str(), &old) == 0) Check(fchmod(fileno(file_), old.st_mode & 0777) == 0);
}

void OutputFile::Write(std::string_view bytes) {
  Open();
  Check(bytes.empty() || std::fwrite(bytes.data(), 1, bytes.size(), file_) == bytes.size());
}

void OutputFile::Commit() {
  Open();
  Check(std::fflush(file_) == 0);
  if (target_.empty()) return;
  Check(fsync(fileno(file_)) == 0);
  Check(std::rename(temporary_.c_str(), target_.c_str()) == 0);
  temporary_.clear();
}

}  // namespace neuropulse
