#include "model/sparse_attention.h"

#include <cmath>
#include <numeric>

#include "kernels/matmul.h"
#include "model/settings.h"

namespace neuropulse {

SparseAttention::SparseAttention(const Settings& settings, size_t heads, Capacity capacity)
    : tokens_(TokenCount(settings)),
      k_(KeysPerQuery(settings)),
      width_(settings.attention.width),
      heads_(heads),
      head_width_(width_ / heads),
      scale_(1 / std::sqrt(static_cast<float>(head_width_))),
      keeps_records_(capacity.backward),
      chosen_(capacity.Slots() * heads * tokens_ * k_),
      weights_(capacity.Slots() * heads * tokens_, k_),
      keys_(capacity.records > 0 ? width_ : 0, tokens_),
      scores_(capacity.records > 0 ? heads * tokens_ : 0, tokens_),
      d_scores_(capacity.backward ? tokens_ : 0, k_) {}

Choices SparseAttention::Chosen(size_t record) {
  const size_t rows = heads_ * tokens_;
  return {&chosen_[keeps_records_ ? record * rows * k_ : 0], rows, k_, k_};
}

Matrix SparseAttention::Weights(size_t record) {
  const size_t rows = heads_ * tokens_;
  return weights_.Rows(keeps_records_ ? record * rows : 0, rows);
}

void SparseAttention::Forward(ConstMatrix qkv, Matrix out) {
  for (size_t record = 0; record < out.rows / tokens_; ++record) {
    Transpose(qkv.Rows(record * tokens_, tokens_).Cols(kKeys * width_, width_), keys_.Top(width_));
    for (size_t head = 0; head < heads_; ++head) {
      MatMul(Head(qkv, record, head, kQueries), keys_.Rows(head * head_width_, head_width_), {},
             scores_.Rows(head * tokens_, tokens_));
    }
    const Choices chosen = Chosen(record);
    const Matrix weights = Weights(record);
    SoftmaxTopK(scores_.Top(heads_ * tokens_), scale_, chosen, weights);
    for (size_t head = 0; head < heads_; ++head) {
      AddChosen(chosen.Rows(head * tokens_, tokens_), weights.Rows(head * tokens_, tokens_),
                Head(qkv, record, head, kValues), Head(out, record, head));
    }
  }
}

void SparseAttention::Backward(ConstMatrix qkv, ConstMatrix d_out, Matrix d_qkv) {
  const Matrix d_scores = d_scores_.Top(tokens_);
  for (size_t record = 0; record < d_out.rows / tokens_; ++record) {
    for (size_t head = 0; head < heads_; ++head) {
      const auto part = [&](auto all, Part which) { return Head(all, record, head, which); };
      const ConstChoices chosen = Chosen(record).Rows(head * tokens_, tokens_);
      const ConstMatrix weights = Weights(record).Rows(head * tokens_, tokens_);
      const ConstMatrix d_head = Head(d_out, record, head);
      AddToChosen(chosen, weights, d_head, part(d_qkv, kValues));
      DotChosen(chosen, d_head, part(qkv, kValues), d_scores);
      for (size_t token = 0; token < tokens_; ++token) {  // Back through the softmax.
        const std::span<const float> weight = weights[token];
        const std::span<float> d = d_scores[token];
        const float mean = std::inner_product(d.begin(), d.end(), weight.begin(), 0.0F);
        for (size_t j = 0; j < k_; ++j) d[j] = scale_ * weight[j] * (d[j] - mean);
      }
      AddChosen(chosen, d_scores, part(qkv, kKeys), part(d_qkv, kQueries));
      AddToChosen(chosen, d_scores, part(qkv, kQueries), part(d_qkv, kKeys));
    }
  }
}

}  // namespace neuropulse
