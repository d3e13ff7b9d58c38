// The input is a model file. Its checksum is put right, so that changes reach the rest of the
// loader.
#include <algorithm>
#include <string>

#include "base/fail.h"
#include "snn/inference/engine.h"
#include "snn/model/model_file.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  namespace np = neuropulse;
  std::string bytes(data, data + size);
  // Bytes without a checksum go to the loader as they are.
  if (bytes.find(R"("checksum":")") != std::string::npos) np::WriteChecksum(bytes);
  try {
    const np::ModelData model = np::ParseModel(bytes, "input");
    np::MatrixBuffer record(1, model.encoder.features());
    std::ranges::fill(record.Top(1)[0], np::kOtherCategory);
    np::Verdict verdict;
    np::Engine(model).Score(record.Top(1), {&verdict, 1});
    NP_ASSERT(verdict.class_id < model.schema.classes.size());
  } catch (const np::Error&) {
    return 0;  // A refusal is a right answer.
  }
  return 0;
}
