#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "features/feature_binding.h"
#include "neuropulse/incidents.h"
#include "snn/inference/explainer.h"
#include "snn/inference/integer_network.h"

namespace neuropulse {

// Looks into either network of a model of traffic, on one thread. Records and the numbers of their
// features are in the order of `columns`, of which the network may use only some.
class NetworkExplainer {
 public:
  // Features that say much the same have the same topic. One without a topic is never named.
  using TopicOf =
      std::function<std::optional<std::string_view>(size_t feature, const UsualValues&)>;

  struct Driver {
    size_t feature;
    const UsualValues* usual;
  };

  // `network` must outlive the explainer. Throws Error if it has a feature that `columns` lack.
  NetworkExplainer(const std::vector<Feature>& columns, const ModelData& network, EngineKind kind);

  // The strongest feature of each of the strongest topics.
  std::vector<Driver> Drivers(std::span<const float> record, const TopicOf& topic_of);
  // The spikes in each layer.
  std::vector<Raster> Rasters(std::span<const float> record);

 private:
  std::vector<Code> Encode(std::span<const float> record) const;

  const ModelData& model_;
  FeatureBinding binding_;
  Explainer explainer_;
  IntegerNetwork network_;  // With no exits, so that a raster has all steps.
};

}  // namespace neuropulse
