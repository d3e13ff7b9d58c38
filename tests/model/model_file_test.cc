#include "model/model_file.h"

#include <cmath>

#include "io/safetensors.h"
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
    const std::string bytes = SerializeModel(model);
    const ModelData loaded = ParseModel(bytes, "m");
    RC_ASSERT(loaded.settings == model.settings && loaded.schema == model.schema);
    RC_ASSERT(loaded.weights == model.weights && loaded.training.seed == seed);
    RC_ASSERT(loaded.encoder.scales()[0].knots() == model.encoder.scales()[0].knots());
    RC_ASSERT(SerializeModel(loaded) == bytes);
  });
}

TEST(ModelFile, EveryCutAndEveryChangedByteIsRefused) {
  const std::string bytes =
      SerializeModel(RandomModel("spiking.layers = [4]\nablation.snn_only = true"));
  for (size_t i = 1; i < bytes.size(); ++i) {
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

}  // namespace
}  // namespace neuropulse
