#include "snn/training/optimizer.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/fail.h"
#include "snn/kernels/adam.h"
#include "snn/kernels/matmul.h"
#include "snn/kernels/rowwise.h"

namespace neuropulse {

Optimizer::Optimizer(const Layout& layout, const Settings::Training& settings, Floats& weights)
    : settings_(settings),
      weights_(weights),
      transposed_(layout.Transposed(weights)),
      mean_(weights.size()),
      square_(weights.size()),
      path_(weights.size()) {
  constexpr size_t kPieceRows = 16;  // Transposed, they fill whole cache lines.
  for (const Tensor& tensor : layout.tensors()) {
    for (size_t row = 0; row < tensor.rows; row += kPieceRows) {
      pieces_.push_back({tensor, row, std::min(kPieceRows, tensor.rows - row)});
    }
  }
}

void Optimizer::Anchor(Floats stiffness, Floats plasticity) {
  NP_ASSERT(stiffness.size() == weights_.size() && plasticity.size() == weights_.size());
  anchor_ = weights_;
  stiffness_ = std::move(stiffness);
  plasticity_ = std::move(plasticity);
}

void Optimizer::Step(std::span<Floats> gradients, double learning_rate, ThreadPool& pool) {
  Floats& total = gradients.front();
  pool.ForEach(pieces_.size(), [&](size_t i) {
    Piece& piece = pieces_[i];
    const std::span<float> sum = piece.In(total);
    for (Floats& other : gradients.subspan(1)) {
      AddRowSum(1, {piece.In(other).data(), 1, sum.size(), 0}, sum);
      std::ranges::fill(piece.In(other), 0.0F);
    }
    piece.gradient_squares = SumOfSquares(sum);
  });
  double squares = 0;
  for (const Piece& piece : pieces_) squares += piece.gradient_squares;
  if (!std::isfinite(squares)) Fail("training diverged; lower the learning rate");

  ++steps_;
  const AdamStep step{
      .gradient_scale =
          static_cast<float>(settings_.clip / std::max(settings_.clip, std::sqrt(squares))),
      .step_size = static_cast<float>(learning_rate / (1 - std::pow(kAdamBeta1, steps_))),
      .square_correction = static_cast<float>(1 / (1 - std::pow(kAdamBeta2, steps_))),
      .shrink = static_cast<float>(1 - learning_rate * settings_.weight_decay)};
  pool.ForEach(pieces_.size(), [&](size_t i) {
    const Piece& piece = pieces_[i];
    AdamStep own = step;
    if (!piece.tensor.is_matrix) own.shrink = 1;
    const auto in = [&](Floats& all) { return all.empty() ? nullptr : piece.In(all).data(); };
    AdamUpdate(own, piece.In(total),
               {in(mean_), in(square_), in(weights_), in(path_), in(anchor_), in(stiffness_),
                in(plasticity_)});
    std::ranges::fill(piece.In(total), 0.0F);
    if (!piece.tensor.passes_gradient) return;
    Transpose(piece.tensor.In(weights_).Rows(piece.first_row, piece.rows),
              piece.tensor.TransposedIn(transposed_).Cols(piece.first_row, piece.rows));
  });
}

}  // namespace neuropulse
