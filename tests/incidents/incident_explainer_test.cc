#include "incidents/incident_explainer.h"

#include <gmock/gmock.h>

#include <algorithm>

#include "features/features.h"
#include "snn/training/trainer.h"
#include "support/files.h"

namespace neuropulse {
namespace {

// Its two features are in the opposite order to that of TrafficFeatures(). Only the ports matter.
ModelData ModelOfPortScans() {
  Dataset data{
      .schema = {.features = {{"pair_ports_5m"}, {"duration"}}, .classes = {"benign", "scan"}}};
  data.columns.resize(2);
  for (int row = 0; row < 400; ++row) {
    const auto ports = static_cast<float>(row % 2 == 0 ? 1 + row % 3 : 500 + row);
    data.Append(std::vector{ports, static_cast<float>(row / 2 % 50)}, row % 2);
  }
  return TrainModel(data,
                    {.settings = ParseSettings("training.rounds = 3", "settings"), .threads = 1});
}

TEST(IncidentExplainer, FindsTheModelsFeaturesByName) {
  ModelData model = ModelOfPortScans();
  const std::span<const TrafficFeature> all = TrafficFeatures();
  std::vector<float> record(all.size(), 24);
  record[std::ranges::find(all, "pair_ports_5m", &TrafficFeature::name) - all.begin()] = 700;
  Incident incident{.class_name = "scan"};
  IncidentExplainer(model, EngineKind::kFull).Explain(incident, record);
  EXPECT_THAT(
      incident.reasons,
      testing::ElementsAre(
          testing::_,
          "about 700 ports of this host in 5 minutes; in training traffic, usually up to 3"));
  EXPECT_EQ(incident.spikes.at(0).neurons, model.encoder.neurons());

  model.schema.features[1].name = "moon_phase";
  EXPECT_THAT([&] { IncidentExplainer(model, EngineKind::kFull); }, FailsWith("'moon_phase'"));
}

TEST(IncidentExplainer, GivesAPeriodOnlyIfItFitsTheTotals) {
  const ModelData model = ModelOfPortScans();
  const std::span<const TrafficFeature> all = TrafficFeatures();
  std::vector<float> record(all.size(), 1);
  record[std::ranges::find(all, "gap", &TrafficFeature::name) - all.begin()] = 60'000;
  for (const size_t flows : {61, 600, 10}) {
    Incident incident{.last = std::chrono::hours(1), .ports = 1, .flows = flows};
    IncidentExplainer(model, EngineKind::kFull).Explain(incident, record);
    EXPECT_EQ(incident.reasons[0].ends_with("about one every 60 s"), flows == 61);
  }
}

}  // namespace
}  // namespace neuropulse
