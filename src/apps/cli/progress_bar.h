#pragma once

#include <chrono>
#include <string>

#include "io/output_file.h"
#include "neuropulse/input.h"

namespace neuropulse::cli {

// One line on standard error, with the time left. It draws only on a terminal.
class ProgressBar {
 public:
  ProgressBar() = default;
  ~ProgressBar() { Clear(); }
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;

  // Empty if standard error is not a terminal. The bar must outlive it.
  ProgressCallback Callback();
  // Also empty if the lines that stream to `output` could reach the terminal, as through a pipe.
  ProgressCallback CallbackBeside(const OutputFile& output);
  void Clear();

 private:
  using Clock = std::chrono::steady_clock;

  void Draw(const Progress& progress);

  std::string stage_;
  Clock::time_point stage_start_;
  Clock::time_point last_drawn_;
  bool visible_ = false;
};

}  // namespace neuropulse::cli
