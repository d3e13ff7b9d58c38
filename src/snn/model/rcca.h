// Rate-coded cross-attention, Eq. 8-10: firing rates become one token for each population.
#pragma once

#include <optional>

#include "neuropulse/settings.h"
#include "snn/model/parameters.h"
#include "snn/model/sparse_attention.h"

namespace neuropulse {

class Rcca {
 public:
  Rcca(const Settings& settings, Capacity capacity, Layout& layout);

  // rates: [records, neurons], tokens: [records x tokens, width]
  void Forward(const Floats& weights, ConstMatrix rates, Matrix tokens);
  // Overwrites d_rates.
  void Backward(const Backprop& backprop, ConstMatrix rates, ConstMatrix d_tokens, Matrix d_rates);

  void AddCoactivity(ConstMatrix rates, Floats& sums);

 private:
  size_t population_;
  size_t tokens_;
  std::optional<SparseAttention> attention_;  // Without it, the tokens are the values alone.
  Tensor projection_;                         // W_Q beside W_K beside W_V, or W_V alone.
  MatrixBuffer projected_;
  MatrixBuffer d_projected_;
};

}  // namespace neuropulse
