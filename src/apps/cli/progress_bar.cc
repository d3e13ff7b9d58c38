#include "apps/cli/progress_bar.h"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace neuropulse::cli {

ProgressCallback ProgressBar::Callback() {
  if (isatty(STDERR_FILENO) == 0) return {};
  return [this](const Progress& progress) { Draw(progress); };
}

ProgressCallback ProgressBar::CallbackBeside(const OutputFile& output) {
  const bool is_file = isatty(STDOUT_FILENO) == 0 && lseek(STDOUT_FILENO, 0, SEEK_CUR) >= 0;
  return output.is_standard_output() && !is_file ? ProgressCallback() : Callback();
}

void ProgressBar::Clear() {
  if (std::exchange(visible_, false)) std::fputs("\r\033[K", stderr);
}

void ProgressBar::Draw(const Progress& progress) {
  constexpr size_t kBarWidth = 24;
  if (progress.stage.empty()) return;
  const Clock::time_point now = Clock::now();
  if (progress.stage != stage_) {
    stage_ = progress.stage;
    stage_start_ = last_drawn_ = now;
  }
  if (progress.fraction >= 1) Clear();
  if (progress.fraction >= 1 || now - last_drawn_ < std::chrono::milliseconds(100)) return;
  last_drawn_ = now;
  const double elapsed = std::chrono::duration<double>(now - stage_start_).count();
  const auto left = std::lround(elapsed * (1 / std::max(progress.fraction, 1e-6) - 1));
  std::string line =
      fmt::format("{} [{:<{}}] {:3.0f}%  {}:{:02} left  {}", stage_,
                  std::string(static_cast<size_t>(progress.fraction * kBarWidth), '#'), kBarWidth,
                  100 * progress.fraction, left / 60, left % 60, progress.note);
  if (winsize size{}; ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0) {
    line.resize(std::min<size_t>(line.size(), size.ws_col - 1));  // A wrapped line would pile up.
  }
  fmt::print(stderr, "\r{}\033[K", line);
  visible_ = true;
}

}  // namespace neuropulse::cli
