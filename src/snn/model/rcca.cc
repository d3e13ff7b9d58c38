#include "snn/model/rcca.h"

#include "snn/kernels/matmul.h"
#include "snn/model/dense.h"
#include "snn/model/settings.h"

namespace neuropulse {
namespace {

template <typename View>
View LastCols(View all, size_t count) {
  return all.Cols(all.cols - count, count);
}

}  // namespace

Rcca::Rcca(const Settings& settings, Capacity capacity, Layout& layout)
    : population_(settings.attention.population),
      tokens_(TokenCount(settings)),
      attention_(settings.ablation.no_rcca
                     ? std::nullopt
                     : std::make_optional<SparseAttention>(settings, 1, capacity)),
      projection_(layout.AddMatrix("rcca.weight", tokens_ * population_,
                                   (attention_ ? 3 : 1) * settings.attention.width, 2,
                                   population_)),
      projected_(capacity.records * tokens_, projection_.cols),
      d_projected_(capacity.BackwardRecords() * tokens_, projection_.cols) {}

void Rcca::Forward(const Floats& weights, ConstMatrix rates, Matrix tokens) {
  const Matrix projected = projected_.Top(tokens.rows);
  for (size_t token = 0; token < tokens_; ++token) {  // Eq. 8, over one population's neurons.
    const size_t first = token * population_;
    MatMul(rates.Cols(first, population_), projection_.In(weights).Rows(first, population_), {},
           projected.Every(tokens_, token));
  }
  Copy(LastCols(projected, tokens.cols), tokens);
  if (attention_) attention_->Forward(projected, tokens);
}

void Rcca::Backward(const Backprop& backprop, ConstMatrix rates, ConstMatrix d_tokens,
                    Matrix d_rates) {
  const Matrix d_projected = d_projected_.Zeros(d_tokens.rows);
  Copy(d_tokens, LastCols(d_projected, d_tokens.cols));
  if (attention_) attention_->Backward(projected_.Top(d_tokens.rows), d_tokens, d_projected);
  for (size_t token = 0; token < tokens_; ++token) {
    const size_t first = token * population_;
    const ConstMatrix d_token = d_projected.Every(tokens_, token);
    AddTransposedMatMul(rates.Cols(first, population_), d_token,
                        projection_.In(backprop.gradients).Rows(first, population_));
    MatMul(d_token, projection_.TransposedIn(backprop.transposed).Cols(first, population_), {},
           d_rates.Cols(first, population_));
  }
}

void Rcca::AddCoactivity(ConstMatrix rates, Floats& sums) {
  for (size_t token = 0; token < tokens_; ++token) {
    const size_t first = token * population_;
    neuropulse::AddCoactivity(rates.Cols(first, population_),
                              projected_.Top(rates.rows * tokens_).Every(tokens_, token),
                              projection_.In(sums).Rows(first, population_));
  }
}

}  // namespace neuropulse
