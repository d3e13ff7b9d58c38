#include "snn/model/model_file.h"

#include <cmath>

#include "io/safetensors.h"
#include "snn/training/memory.h"
#include "support/files.h"
#include "support/models.h"
#include "support/property.h"

namespace neuropulse {
namespace {

auto Loading(const std::string& bytes) {
  return [bytes] { ParseModel(bytes, "m.model"); };
}

TEST(ModelFile, AnyModelRoundTrips) {
  CheckProperty([](uint64_t seed) {
    std::vector<Variant> variants = AllVariants();
    variants.pop_back();  // The full size would only be slow.
    ModelData model = RandomModel((*rc::gen::elementOf(variants)).toml, seed);
    const auto text = rc::gen::container<std::string>(rc::gen::inRange<char>(0, 127));
    model.schema.label = *text + R"("checksum":"é)";
    model.schema.classes[1] = *text;
    model.schema.features[2].categories[0] = *text;
    model.training.seed = seed;
    model.importance.fisher[0] = 0x1.8p-40F;
    model.lessons.push_back({.number = 7, .files = {*text}, .classes = {{*text, 3}}});
    const std::string bytes = SerializeModel(model);
    const ModelData loaded = ParseModel(bytes, "m");
    RC_ASSERT(loaded.settings == model.settings && loaded.schema == model.schema);
    RC_ASSERT(loaded.weights == model.weights && loaded.training.seed == seed);
    RC_ASSERT(loaded.encoder.scales()[0].knots() == model.encoder.scales()[0].knots());
    RC_ASSERT(loaded.importance == model.importance && loaded.memory == model.memory);
    RC_ASSERT(loaded.alert_rule == model.alert_rule && loaded.lessons[0].number == 7U);
    RC_ASSERT(loaded.profile.prototypes() == model.profile.prototypes());
    RC_ASSERT(SerializeModel(loaded) == bytes);
  });
}

TEST(ModelFile, CutsAndChangedBytesAreRefused) {
  const std::string bytes =
      SerializeModel(RandomModel("spiking.layers = [4]\nablation.snn_only = true"));
  for (size_t i = 1; i < bytes.size(); i += i < 1000 ? 1 : 97) {
    ASSERT_THAT(Loading(bytes.substr(0, i)),
                FailsWith("m.model: cannot load the model: the file is cut"));
    std::string changed = bytes;
    changed[i] = static_cast<char>(changed[i] ^ (1 << (i % 8)));
    ASSERT_THAT(Loading(changed), FailsWith("m.model: cannot load")) << i;
  }
  EXPECT_THAT(Loading(bytes + "x"), FailsWith("checksum does not match"));
}

TEST(ModelFile, NewerFormatIsNamedAsSuch) {
  Safetensors file = Safetensors::Parse(SerializeModel(RandomModel("")));
  file.SetText("format_version", std::to_string(kFormatVersion + 1));
  EXPECT_THAT(Loading(file.Serialize()), FailsWith("newer than this program's"));
}

TEST(ModelFile, OtherFilesAreNamedAsSuch) {
  EXPECT_THAT(Loading(""), FailsWith("empty"));
  EXPECT_THAT(Loading("a,b,label\n1,2,normal\n"), FailsWith("not a safetensors file"));
  EXPECT_THAT(Loading(Safetensors().Serialize()), FailsWith("not from NeuroPulse"));
  const std::string deep = std::string("\0\1\0\0\0\0\0\0{\"a\":", 13) + std::string(256, '[');
  EXPECT_THAT(Loading(deep), FailsWith("nested more than"));
}

TEST(ModelFile, BadContentIsRefusedDespiteARightChecksum) {
  ModelData model = RandomModel("");
  model.weights[0] = NAN;
  EXPECT_THAT(Loading(SerializeModel(model)),
              FailsWith("'spiking.0.input' holds a value that is not finite"));
  model = RandomModel("");
  model.schema.features[2].categories.emplace_back("icmp");
  EXPECT_THAT(Loading(SerializeModel(model)), FailsWith("shape of tensor 'spiking.0.input'"));
  model = RandomModel("");
  model.training.class_rows.clear();
  EXPECT_THAT(Loading(SerializeModel(model)), FailsWith("row counts"));
}

TEST(ModelFile, BadLearningStateIsRefusedDespiteARightChecksum) {
  const auto loading = [](const auto& damage) {
    ModelData model = RandomModel("");
    damage(model);
    return Loading(SerializeModel(model));
  };
  EXPECT_THAT(loading([](ModelData& m) { m.memory.replay.codes[2] = kFirstCategory + 2; }),
              FailsWith("'memory.replay' holds a code"));
  EXPECT_THAT(loading([](ModelData& m) { m.memory.held_out.labels[0] = 3; }),
              FailsWith("'memory.held_out' holds a code or a class"));
  EXPECT_THAT(loading([](ModelData& m) { m.memory.replay.counts[0] = NAN; }),
              FailsWith("out of range"));
  EXPECT_THAT(loading([](ModelData& m) { m.memory.replay.Clear(); }),
              FailsWith("no benign record"));
  EXPECT_THAT(loading([](ModelData& m) { m.importance.path[0] = -1; }),
              FailsWith("'importance.path.spiking.0.input'"));
  EXPECT_THAT(loading([](ModelData& m) { m.alert_rule.distance.values[0] = 1e9; }),
              FailsWith("'alerts.distance.values' fall"));
  EXPECT_THAT(loading([](ModelData& m) { m.settings.alerts.prototypes = 7; }),
              FailsWith("shape of tensor 'alerts.profile'"));
  EXPECT_THAT(loading([](ModelData& m) { m.best_recalls = {0, 2}; }), FailsWith("a recall"));
  EXPECT_THAT(loading([](ModelData& m) { m.taught_rows.clear(); }), FailsWith("row counts"));
}

TEST(ModelFile, TheKindOfInputDecidesTheAlertPolicy) {
  ModelData model = RandomModel("");
  const auto load = [&] { return Model::Parse(SerializeModel(model), "m"); };
  EXPECT_EQ(load().data().alert_policy, AlertPolicy::kRarity);
  EXPECT_EQ(Model::BuiltIn().data().alert_policy, AlertPolicy::kCertainty);
  model.schema.input = "sound";
  EXPECT_EQ(ParseModel(SerializeModel(model), "m").schema.input, "sound");
  EXPECT_THAT(load, FailsWith("m: cannot load the model: its kind of input"));
}

TEST(ModelFile, SizeDoesNotDependOnTheLessonsOrTheMemory) {
  ModelData model = RandomModel("");
  const size_t size = SerializeModel(model).size();
  Random random(1);
  AddToReplay(RandomExamples(model, 1000, random), random, model);
  for (size_t number = 1; number <= 180; ++number) {
    model.lessons.push_back({.number = number, .files = {std::string(100, 'x'), "\xff"}});
  }
  const std::string bytes = SerializeModel(model);
  EXPECT_EQ(bytes.size(), size);
  const std::vector<Lesson> kept = ParseModel(bytes, "m").lessons;
  EXPECT_GT(kept.front().number, 1);
  EXPECT_EQ(kept.back().number, 180);
}

}  // namespace
}  // namespace neuropulse
