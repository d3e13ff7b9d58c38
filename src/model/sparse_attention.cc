#include "model/sparse_attention.h"

#include <cmath>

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
      weights_(chosen_.size()),
      queries_(capacity.records > 0 ? width_ : 0, tokens_),
      scores_(capacity.records > 0 ? tokens_ : 0, heads * tokens_),
      d_scores_(capacity.backward ? k_ : 0, tokens_) {}

Choices SparseAttention::Chosen(size_t record) {
  const size_t queries = heads_ * tokens_;
  return {&chosen_[keeps_records_ ? record * k_ * queries : 0], k_, queries, queries};
}

Matrix SparseAttention::Weights(size_t record) {
  const size_t queries = heads_ * tokens_;
  return {&weights_[keeps_records_ ? record * k_ * queries : 0], k_, queries, queries};
}

void SparseAttention::Forward(ConstMatrix qkv, Matrix out) {
  const Matrix scores = scores_.Top(tokens_);
  for (size_t record = 0; record < out.rows / tokens_; ++record) {
    Transpose(qkv.Rows(record * tokens_, tokens_).Cols(0, width_), queries_.Top(width_));
    for (size_t head = 0; head < heads_; ++head) {
      MatMul(Head(qkv, record, head, kKeys), queries_.Rows(head * head_width_, head_width_), {},
             scores.Cols(head * tokens_, tokens_));
    }
    const Choices chosen = Chosen(record);
    const Matrix weights = Weights(record);
    SoftmaxTopK(scores, scale_, chosen, weights);
    for (size_t head = 0; head < heads_; ++head) {
      AddChosen(chosen.Cols(head * tokens_, tokens_), weights.Cols(head * tokens_, tokens_),
                Head(qkv, record, head, kValues), Head(out, record, head));
    }
  }
}

void SparseAttention::Backward(ConstMatrix qkv, ConstMatrix d_out, Matrix d_qkv) {
  const Matrix d_scores = d_scores_.Top(k_);
  for (size_t record = 0; record < d_out.rows / tokens_; ++record) {
    for (size_t head = 0; head < heads_; ++head) {
      const auto part = [&](auto all, Part which) { return Head(all, record, head, which); };
      const ConstChoices chosen = Chosen(record).Cols(head * tokens_, tokens_);
      const ConstMatrix weights = Weights(record).Cols(head * tokens_, tokens_);
      const ConstMatrix d_head = Head(d_out, record, head);
      AddToChosen(chosen, weights, d_head, part(d_qkv, kValues));
      DotChosen(chosen, d_head, part(qkv, kValues), d_scores);
      SoftmaxTopKBackward(weights, scale_, d_scores);
      AddChosen(chosen, d_scores, part(qkv, kKeys), part(d_qkv, kQueries));
      AddToChosen(chosen, d_scores, part(qkv, kQueries), part(d_qkv, kKeys));
    }
  }
}

}  // namespace neuropulse
