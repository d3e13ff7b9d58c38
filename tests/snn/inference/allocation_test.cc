#include <atomic>
#include <cstdlib>
#include <new>

#include "outputs/report.h"
#include "support/files.h"
#include "support/models.h"

namespace {

std::atomic<size_t> allocations;

}  // namespace

// The sanitizers bring their own operator new, and a hook that their library must be able to see.
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
extern "C"
    [[gnu::visibility("default")]] void __sanitizer_malloc_hook(const volatile void* /*memory*/,
                                                                size_t /*size*/) {
  ++allocations;
}
#else
void* operator new(size_t size) {
  ++allocations;
  if (void* memory = std::malloc(size)) return memory;
  throw std::bad_alloc();
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, size_t /*size*/) noexcept { std::free(memory); }
#endif

namespace neuropulse {
namespace {

size_t AllocationsToDetect(size_t rows, size_t threads) {
  const Scratch scratch;
  std::string table = "a,b,kind,c\n";
  for (size_t row = 0; row < rows; ++row) {
    table += std::to_string(row) + ".125,n/a,A category with a long name,\"1,234.5\"\n";
  }
  const Model model(std::make_shared<ModelData>(RandomModel("")));
  const Input input{.files = {scratch.Write(table)}};
  OutputFile output(scratch.Path("out"));
  const size_t before = allocations;
  WriteDetections(model, input, DetectFormat::kCsv, output, {.threads = threads});
  return allocations - before;
}

TEST(Allocation, DetectAllocatesNothingForEachRecord) {
  const size_t few = AllocationsToDetect(2000, 1);
  EXPECT_GT(few, 0);
  EXPECT_LT(AllocationsToDetect(20'000, 1), few + 20);
  // On a busy machine, the second thread may get no batch of a short run, and so make no engine.
  constexpr size_t kOneEngine = 500;
  EXPECT_LT(AllocationsToDetect(20'000, 2), AllocationsToDetect(2000, 2) + kOneEngine);
}

}  // namespace
}  // namespace neuropulse
