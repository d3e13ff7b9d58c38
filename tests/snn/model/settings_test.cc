#include "snn/model/settings.h"

#include "support/files.h"
#include "support/models.h"

namespace neuropulse {
namespace {

TEST(Settings, TomlRoundTrips) {
  for (const Variant& variant : AllVariants()) {
    const Settings settings = RandomModel(variant.toml).settings;
    EXPECT_EQ(ParseSettings(ToToml(settings), "text"), settings) << variant;
  }
}

TEST(Settings, FileChangesOnlyItsOwnKeysAlsoAsWindowsSavesIt) {
  const Scratch scratch;
  Settings expected = Preset("paper");
  expected.spiking.tau_ms = 10;
  const std::string path = scratch.Write("\uFEFF[spiking]\r\ntau_ms = 10\r\n");
  EXPECT_EQ(LoadSettings(path, Preset("paper")), expected);
}

TEST(Settings, KIsTheRootOfTheTokenCount) {
  EXPECT_EQ(KeysPerQuery(Preset("edge")), 2);
  EXPECT_EQ(KeysPerQuery(Preset("paper")), 16);
  EXPECT_EQ(WindowSize(Preset("paper")), 64);
}

TEST(Settings, MistakesAreNamedWithTheirLine) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"[encoder]\nstep = 4", "s.toml:2: [encoder] has no key 'step'; its keys are neurons"},
      {"\n[encoders]", "s.toml:2: 'encoders' is not one of the tables"},
      {"steps = 4", "s.toml:1: 'steps' is not one of the tables"},
      {"encoder.steps = 0", "s.toml:1: encoder.steps must be a whole number from 1 to 256"},
      {"encoder.steps = -1", "must be a whole number"},
      {"encoder.steps = 2.5", "must be a whole number"},
      {"encoder.steps = 1e300", "must be a whole number"},
      {"encoder.steps = true", "must be a whole number"},
      {"encoder.poisson = 1", "must be true or false"},
      {"spiking.beta = nan", "must be a number from 0 to 100"},
      {"spiking.layers = []", "must be a list"},
      {"spiking.layers = [16, 'a']", "must be a list"},
      {"attention.population = 5", "must divide the size of the last spiking layer"},
      {"encoder.fixed_populations = true", "needs encoder.intervals = 0"},
      {"attention.heads = 5", "must divide attention.width"},
      {"attention.top_k = 9", "more than the 8 tokens"},
      {"\n\n[encoder", "s.toml:3:"},
      {std::string(20'000, '#'), "limited to 16384 bytes"}};
  for (const auto& mistake : cases) {
    EXPECT_THAT([&] { ParseSettings(mistake.first, "s.toml"); }, FailsWith(mistake.second));
  }
}

TEST(Settings, PaperPresetHasThePapersSizesForNslKdd) {
  std::vector<Feature> features(41);
  features[2] = {"service", true, std::vector<std::string>(70)};
  const Settings settings = Preset("paper");
  const Encoder encoder(settings.encoder, features, std::vector<Scale>(41));
  EXPECT_EQ(encoder.neurons(), 328);
  EXPECT_EQ(Network(settings, encoder, 5).layout().ParameterCount() / 10'000, 214);
}

}  // namespace
}  // namespace neuropulse
