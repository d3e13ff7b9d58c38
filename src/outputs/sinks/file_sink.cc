#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>

#include <cerrno>
#include <climits>
#include <cstring>
#include <utility>

#include "base/fail.h"
#include "io/posix.h"
#include "outputs/sinks/sink.h"

namespace neuropulse {
namespace {

class FileSink final : public Sink {
 public:
  FileSink(std::string path, Durability durability)
      : path_(std::move(path)), durability_(durability) {
    Open();
  }

  void Reopen() override {
    if (path_ != "-") Open();
  }

  void Deliver(std::deque<Message>& waiting) override {
    struct stat status = {};
    if (fstat(file_.get(), &status) != 0) FailWithErrno("cannot write");
    const bool is_regular = S_ISREG(status.st_mode);
    if (is_regular && status.st_nlink == 0) Reopen();  // Nobody would see what went there.
    if (std::exchange(is_new_file_, false) && written_ > 0)
      written_ = waiting.front().text.rfind('\n', written_ - 1) + 1;

    size_t whole = 0;
    int error = 0;
    while (whole < waiting.size() && (error = Write(waiting[whole].text, is_regular)) == 0) ++whole;
    if (whole > 0 && is_regular && durability_ == Durability::kOnDisk &&
        fdatasync(file_.get()) != 0 && errno != EINVAL) {
      ends_in_mid_line_ = std::exchange(written_, 0) > 0;
      FailWithErrno("cannot write");
    }
    waiting.erase(waiting.begin(), waiting.begin() + whole);
    if (error == EPIPE && path_ == "-") throw SinkClosed("standard output was closed");
    if (error != 0 && error != EAGAIN) Fail("cannot write: {}", std::strerror(error));
  }

 private:
  void Open() {
    Descriptor file(
        path_ == "-"
            ? dup(STDOUT_FILENO)
            : open(path_.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_NONBLOCK | O_CLOEXEC, 0666));
    struct stat status = {};
    if (!file || fstat(file.get(), &status) != 0) FailWithErrno(path_ + ": cannot write");
    file_ = std::move(file);
    is_new_file_ = true;
    // A kill or a full disk may have left half a line.
    char last = '\n';
    if (path_ != "-" && S_ISREG(status.st_mode) && status.st_size > 0) {
      const Descriptor reader(open(path_.c_str(), O_RDONLY | O_CLOEXEC));
      if (!reader || pread(reader.get(), &last, 1, status.st_size - 1) != 1) last = '\n';
    }
    ends_in_mid_line_ = last != '\n';
  }

  // Returns 0 once all of `text` is written, or else errno.
  int Write(std::string_view text, bool is_regular) {
    constexpr std::chrono::milliseconds kPatience(50);
    while (written_ < text.size()) {
      // A pipe that has any room has this much, so the write cannot block.
      if (!is_regular && !IsReady(file_.get(), POLLOUT, kPatience)) return EAGAIN;
      const std::string_view part =
          ends_in_mid_line_ ? "\n" : text.substr(written_, is_regular ? text.size() : PIPE_BUF);
      const ssize_t count = write(file_.get(), part.data(), part.size());
      if (count < 0) return errno;
      if (!std::exchange(ends_in_mid_line_, false)) written_ += count;
    }
    written_ = 0;
    return 0;
  }

  std::string path_;
  Durability durability_;
  Descriptor file_;
  size_t written_ = 0;  // Of the first message that waits.
  bool is_new_file_ = false;
  bool ends_in_mid_line_ = false;  // With a line that will not be finished.
};

}  // namespace

std::unique_ptr<Sink> OpenFileSink(const std::string& path, Durability durability) {
  return std::make_unique<FileSink>(path, durability);
}

}  // namespace neuropulse
