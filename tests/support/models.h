// Small random models and records.
#pragma once

#include <ostream>
#include <string>
#include <vector>

#include "base/random.h"
#include "snn/model/model_data.h"

namespace neuropulse {

// Settings that differ from the small ones in the given TOML.
struct Variant {
  std::string name;
  std::string toml;
};
inline std::ostream& operator<<(std::ostream& out, const Variant& variant) {
  return out << variant.name;
}

// Every ablation, and sizes that fill no vector evenly.
std::vector<Variant> AllVariants();

// Three numbers and a category, three classes, and weights that make neurons fire.
ModelData RandomModel(const std::string& toml, uint64_t seed = 1);

// With missing values, unseen categories and values outside the range.
MatrixBuffer RandomRecords(size_t count, Random& random);
Examples EncodeRecords(const ModelData& model, ConstMatrix records);
Examples RandomExamples(const ModelData& model, size_t count, Random& random);

}  // namespace neuropulse
