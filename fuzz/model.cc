// The input is a model file. Its checksum is put right, so that changes reach the rest of the
// loader.
#include <algorithm>
#include <string>

#include "base/fail.h"
#include "neuropulse/model.h"
#include "relations/relation_judge.h"
#include "snn/inference/engine.h"
#include "snn/model/model_file.h"

namespace np = neuropulse;

namespace {

void JudgeARelation(const np::RelationModel& model) {
  constexpr std::string_view kName = "a.example.com";
  np::RelationEntry relation{
      .name_size = kName.size(), .target_size = kName.size(), .longest = 999};
  std::ranges::copy(kName, relation.name_text.begin());
  np::RelationJudge judge(model.names, &model.network, np::EngineKind::kFull);
  judge.Judge({relation, {}, {}, {}, {}, {}, {}, true});
  NP_ASSERT(judge.verdict().class_id < model.network.schema.classes.size());
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  std::string bytes(data, data + size);
  // Bytes without a checksum go to the loader as they are.
  if (bytes.find(R"("checksum":")") != std::string::npos) np::WriteChecksum(bytes);
  try {
    const np::Model whole = np::Model::Parse(bytes, "input");
    const np::ModelData& model = whole.data();
    np::MatrixBuffer record(1, model.encoder.features());
    std::ranges::fill(record.Top(1)[0], np::kOtherCategory);
    np::Verdict verdict;
    np::Engine(model).Score(record.Top(1), {&verdict, 1});
    NP_ASSERT(verdict.class_id < model.schema.classes.size());
    if (whole.relations()) JudgeARelation(*whole.relations());
  } catch (const np::Error&) {
    return 0;  // A refusal is a right answer.
  }
  return 0;
}
