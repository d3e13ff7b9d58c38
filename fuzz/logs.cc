// The input is a file for `flows`: a log or a capture, compressed or not.
#include <sys/mman.h>
#include <unistd.h>

#include <nlohmann/json.hpp>

#include "base/fail.h"
#include "neuropulse/report.h"

namespace {

void CheckJson(const neuropulse::Flow& flow) {
  NP_ASSERT(nlohmann::json::accept(neuropulse::ToJson(flow)));
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  namespace np = neuropulse;
  static const int file = memfd_create("input", 0);
  NP_ASSERT(ftruncate(file, 0) == 0 && pwrite(file, data, size, 0) == static_cast<ssize_t>(size));
  try {
    np::ReadFlows({.files = {fmt::format("/proc/self/fd/{}", file)}}, CheckJson);
  } catch (const np::Error&) {
    return 0;  // A refusal is a right answer.
  }
  return 0;
}
