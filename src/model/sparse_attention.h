// Top-k attention among the tokens of each record, Eq. 9-10. It has no weights of its own.
#pragma once

#include <cstdint>
#include <vector>

#include "kernels/top_k.h"
#include "model/parameters.h"
#include "neuropulse/settings.h"

namespace neuropulse {

class SparseAttention {
 public:
  SparseAttention(const Settings& settings, size_t heads, Capacity capacity);

  // qkv: [records x tokens, 3 x width], queries beside keys beside values. Adds to `out`, which is
  // [records x tokens, width].
  void Forward(ConstMatrix qkv, Matrix out);
  // Adds to d_qkv. The choice of keys passes no gradient.
  void Backward(ConstMatrix qkv, ConstMatrix d_out, Matrix d_qkv);

 private:
  enum Part : uint8_t { kQueries, kKeys, kValues };

  // One head's columns for one record. A matrix of outputs has only the first part.
  template <typename View>
  View Head(View all, size_t record, size_t head, Part part = kQueries) const {
    return all.Rows(record * tokens_, tokens_)
        .Cols(part * width_ + head * head_width_, head_width_);
  }
  // [k, heads x tokens]
  Choices Chosen(size_t record);
  Matrix Weights(size_t record);

  size_t tokens_;
  size_t k_;
  size_t width_;
  size_t heads_;
  size_t head_width_;
  float scale_;
  bool keeps_records_;
  std::vector<uint32_t> chosen_;
  Floats weights_;
  MatrixBuffer queries_;  // [width, tokens]
  MatrixBuffer scores_;   // [keys, heads x tokens]
  MatrixBuffer d_scores_;
};

}  // namespace neuropulse
