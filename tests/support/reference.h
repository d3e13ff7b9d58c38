// The network for one record in plain loops and double precision, as the equations state it.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "snn/model/model_data.h"

namespace neuropulse {

// Finite differences see no slope through a hard spike. So the first run records each spike,
// threshold and top-k choice, and later runs hold them fixed and add to each spike the change in
// the integral of Eq. 17. That function equals the network at the first weights, and its true
// gradient there is the surrogate gradient.
class Reference {
 public:
  using Vector = std::vector<double>;
  using Rows = std::vector<Vector>;

  Reference(const ModelData& model, std::span<const Code> codes);

  Vector Logits();
  double penalty() const { return penalty_; }  // Of the last run.
  Rows& weights(const std::string& name) { return weights_.at(name); }

 private:
  double Held(double value);
  Rows SpikingLayer(const std::string& name, const Rows& input);
  Rows Attend(const Rows& qkv, size_t heads);
  Vector Norm(const std::string& name, Vector x) const;
  Vector Linear(const std::string& name, const Vector& x) const;
  Vector Transformer(const Vector& rates);

  Settings settings_;
  std::map<std::string, Rows> weights_;
  Rows input_;
  Vector held_;
  size_t next_held_ = 0;
  double penalty_ = 0;
};

}  // namespace neuropulse
