#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "base/thread_pool.h"
#include "neuropulse/settings.h"
#include "snn/model/parameters.h"

namespace neuropulse {

// AdamW with gradient clipping. Only matrices decay.
class Optimizer {
 public:
  Optimizer(const Layout& layout, const Settings::Training& settings, Floats& weights);

  // What backward passes need beside the weights. Each step keeps it up to date.
  const Floats& transposed() const { return transposed_; }

  // From now on, holds each weight near its present value: the gradient gains stiffness x the
  // change (Eq. 15), and the step is scaled by plasticity (Eq. 16).
  void Anchor(Floats stiffness, Floats plasticity);

  // Each weight's share of the fall in the loss so far, as Synaptic Intelligence defines it.
  const Floats& path() const { return path_; }

  // Sums the workers' gradients in a fixed order, steps, and leaves them at zero.
  void Step(std::span<Floats> gradients, double learning_rate, ThreadPool& pool);

 private:
  // Some rows of one tensor: the unit of work for a thread.
  struct Piece {
    Tensor tensor;
    size_t first_row;
    size_t rows;
    float gradient_squares = 0;

    std::span<float> In(Floats& all) const {
      const Matrix part = tensor.In(all).Rows(first_row, rows);
      return {part.data, rows * part.stride};
    }
  };

  Settings::Training settings_;
  Floats& weights_;
  Floats transposed_;
  Floats mean_;
  Floats square_;
  Floats path_;
  Floats anchor_;  // These three are empty until Anchor().
  Floats stiffness_;
  Floats plasticity_;
  std::vector<Piece> pieces_;
  double steps_ = 0;
};

}  // namespace neuropulse
