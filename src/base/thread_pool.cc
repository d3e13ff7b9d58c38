#include "base/thread_pool.h"

#include <sched.h>

#include <chrono>
#include <utility>

namespace neuropulse {
namespace {

// A training step has three short jobs, and waking a sleeping thread for each would cost a tenth of
// the step. So a waiter stays awake for a moment.
void WaitFor(const std::atomic<uint32_t>& counter, uint32_t wanted) {
  using Clock = std::chrono::steady_clock;
  const Clock::time_point sleep_at = Clock::now() + std::chrono::milliseconds(1);
  for (uint32_t seen = counter; seen != wanted; seen = counter) {
    if (Clock::now() < sleep_at) {
      std::this_thread::yield();
    } else {
      counter.wait(seen);
    }
  }
}

void Advance(std::atomic<uint32_t>& counter) {
  ++counter;
  counter.notify_all();
}

}  // namespace

ThreadPool::ThreadPool(size_t workers, ProgressCallback progress)
    : progress_(std::move(progress)), errors_(workers) {
  try {
    for (size_t worker = 1; worker < workers; ++worker) {
      threads_.emplace_back([this, worker] { Serve(worker); });
    }
  } catch (...) {
    Stop();
    throw;
  }
}

ThreadPool::~ThreadPool() { Stop(); }

void ThreadPool::Stop() {
  job_ = nullptr;
  Advance(started_);
}

void ThreadPool::Serve(size_t worker) {
  for (uint32_t number = 1;; ++number) {
    WaitFor(started_, number);
    if (!job_) return;
    Work(worker);
    Advance(finished_);
  }
}

void ThreadPool::Work(size_t worker) {
  try {
    job_(worker);
  } catch (...) {
    errors_[worker] = std::current_exception();
  }
}

void ThreadPool::RunJob() {
  Advance(started_);
  Work(0);
  WaitFor(finished_, started_ * static_cast<uint32_t>(threads_.size()));
  std::exception_ptr first;
  for (std::exception_ptr& error : errors_) {
    if (!first) first = error;
    error = nullptr;
  }
  if (first) std::rethrow_exception(first);
}

size_t ThreadCount(size_t requested) {
  if (requested > 0) return requested;
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

}  // namespace neuropulse
