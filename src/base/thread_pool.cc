#include "base/thread_pool.h"

#include <sched.h>

#include <utility>

namespace neuropulse {

ThreadPool::ThreadPool(size_t workers)
    : errors_(workers), barrier_(static_cast<std::ptrdiff_t>(workers)) {
  try {
    for (size_t worker = 1; worker < workers; ++worker) {
      threads_.emplace_back([this, worker] {
        for (barrier_.arrive_and_wait(); job_; barrier_.arrive_and_wait()) Work(worker);
      });
    }
  } catch (...) {
    Stop();
    throw;
  }
}

ThreadPool::~ThreadPool() { Stop(); }

void ThreadPool::Stop() {
  job_ = nullptr;
  // Arrives for the caller, and for any thread that the system refused to start.
  for (size_t absent = threads_.size(); absent < size(); ++absent) barrier_.arrive_and_drop();
}

void ThreadPool::Work(size_t worker) {
  try {
    job_(worker);
  } catch (...) {
    errors_[worker] = std::current_exception();
  }
  barrier_.arrive_and_wait();
}

void ThreadPool::RunJob() {
  barrier_.arrive_and_wait();
  Work(0);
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
