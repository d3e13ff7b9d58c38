#include "base/thread_pool.h"

#include "support/files.h"

namespace neuropulse {
namespace {

TEST(ThreadPool, RunsEachWorkerOnceAndSurvivesAnException) {
  ThreadPool pool(3);
  const auto failing = [](size_t worker) {
    if (worker == 2) throw Error("from a worker");
  };
  EXPECT_THAT([&] { pool.Run(failing); }, FailsWith("from a worker"));
  std::vector<int> calls(3);
  for (int i = 0; i < 100; ++i) pool.Run([&](size_t worker) { ++calls[worker]; });
  EXPECT_THAT(calls, testing::Each(100));
  calls.assign(1000, 0);
  pool.ForEach(calls.size(), [&](size_t i) { ++calls[i]; });
  EXPECT_THAT(calls, testing::Each(1));
}

}  // namespace
}  // namespace neuropulse
