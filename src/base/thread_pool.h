#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <thread>
#include <vector>

#include "neuropulse/input.h"

namespace neuropulse {

// A fixed team of workers. The calling thread is worker 0.
class ThreadPool {
 public:
  explicit ThreadPool(size_t workers, ProgressCallback progress = {});
  ~ThreadPool();
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;

  size_t size() const { return errors_.size(); }

  // A long job calls this on worker 0 now and then. It throws if the caller wants to cancel.
  void OfferToCancel() const {
    if (progress_) progress_({});
  }

  // Calls job(worker) once on each worker, waits for all, and rethrows the first exception.
  template <typename Job>
  void Run(const Job& job) {
    job_ = std::cref(job);
    RunJob();
  }

  // Calls task(i) for each i under `count`, on whichever worker is free.
  template <typename Task>
  void ForEach(size_t count, const Task& task) {
    std::atomic<size_t> next = 0;
    Run([&](size_t /*worker*/) {
      for (size_t i = next++; i < count; i = next++) task(i);
    });
  }

 private:
  void RunJob();
  void Work(size_t worker);
  void Serve(size_t worker);
  void Stop();

  ProgressCallback progress_;
  std::function<void(size_t)> job_;  // Empty tells the threads to end.
  std::vector<std::exception_ptr> errors_;
  std::atomic<uint32_t> started_ = 0;   // Jobs.
  std::atomic<uint32_t> finished_ = 0;  // Jobs, summed over the threads.
  std::vector<std::jthread> threads_;
};

// `requested`, or for 0 the number of cores that this process may use.
size_t ThreadCount(size_t requested);

}  // namespace neuropulse
