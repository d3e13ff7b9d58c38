#include <gmock/gmock.h>

#include "io/text.h"
#include "neuropulse/neuropulse.h"
#include "snn/model/model_data.h"
#include "support/files.h"
#include "support/updates.h"

namespace neuropulse {
namespace {

std::vector<Flow> ScanFlows(int first_port, int ports) {
  std::vector<Flow> flows;
  for (int port = first_port; port < first_port + ports; ++port)
    flows.push_back(Probe(port * 0.02, 1, 2, port).flow);
  return flows;
}

TEST(Detector, FlowsMayComeInSeveralCalls) {
  Detector detector(Model::BuiltIn());
  detector.Push(ScanFlows(1, 300));
  const Incident early = detector.Snapshot().incidents.at(0);
  detector.Push(ScanFlows(301, 200));
  const Findings findings = detector.Snapshot();
  ASSERT_EQ(findings.incidents.size(), 1);
  EXPECT_EQ(findings.incidents[0].id, early.id);
  EXPECT_EQ(findings.incidents[0].ports, 500);

  detector.Advance(At(2 * 86'400));
  detector.Push(ScanFlows(501, 200));
  EXPECT_EQ(detector.Snapshot().incidents.size(), 2);
}

TEST(Detector, AModelThatNeedsAnUnknownFeatureIsRefused) {
  auto data = std::make_shared<ModelData>(Model::BuiltIn().data());
  data->schema.features.back().name = "of_a_later_release";
  EXPECT_THAT([&] { Detector{Model(data)}; }, FailsWith("of_a_later_release"));
}

TEST(Detector, AModelGetsTheFeaturesThatItNames) {
  const auto scores = [](const Model& model) {
    std::vector<float> all;
    Detector detector(model, {.on_flow = [&](const Flow& /*flow*/, const Verdict& verdict) {
                        all.push_back(verdict.score);
                      }});
    detector.Push(ScanFlows(1, 50));
    detector.Snapshot();
    return all;
  };
  // Between one pair of hosts these two are equal, so only the names tell them from a third.
  const auto renamed = [](const char* name) {
    auto data = std::make_shared<ModelData>(Model::BuiltIn().data());
    std::ranges::find(data->schema.features, "pair_ports_5m", &Feature::name)->name = name;
    return Model(data);
  };
  EXPECT_EQ(scores(renamed("source_ports_5m")), scores(Model::BuiltIn()));
  EXPECT_NE(scores(renamed("source_hosts_5m")), scores(Model::BuiltIn()));
}

TEST(Sizes, UnitsAreReadAndNonsenseIsRefused) {
  EXPECT_EQ(ParseSize("512MB", ""), 512'000'000);
  EXPECT_EQ(ParseSize("1.5 g", ""), 1'500'000'000);
  EXPECT_EQ(ParseSize("64MiB", ""), 64 << 20);
  for (const char* text : {"", "512", "GB", "-1GB", "1 GBs", "nan", "1e99GB"})
    EXPECT_THAT([&] { ParseSize(text, "here"); }, FailsWith("here: ")) << text;
}

}  // namespace
}  // namespace neuropulse
