#include "snn/model/sparse_attention.h"

#include <cmath>

#include "snn/kernels/matmul.h"
#include "snn/model/settings.h"

namespace neuropulse {

SparseAttention::SparseAttention(const Settings& settings, size_t heads, Capacity capacity)
    : tokens_(TokenCount(settings)),
      k_(KeysPerQuery(settings)),
      width_(settings.attention.width),
      heads_(heads),
      head_width_(width_ / heads),
      scale_(1 / std::sqrt(static_cast<float>(head_width_))),
      keeps_records_(capacity.backward),
      windows_(settings, head_width_),
      chosen_(capacity.Slots() * heads * tokens_ * k_),
      weights_(chosen_.size()),
      queries_(capacity.records > 0 ? width_ : 0, tokens_),
      scores_(capacity.records > 0 ? windows_.size() : 0, heads * tokens_),
      d_scores_(capacity.backward ? k_ : 0, tokens_),
      query_order_(capacity.records > 0 && windows_.count() > 1 ? tokens_ : 0),
      key_order_(query_order_.size()),
      projections_(HashWindows::kBits, query_order_.size()),
      sorted_(2 * query_order_.size(), head_width_),
      ranked_chosen_(k_ * query_order_.size()),
      ranked_weights_(k_, query_order_.size()) {}

Choices SparseAttention::Chosen(size_t record) {
  const size_t queries = heads_ * tokens_;
  return {&chosen_[keeps_records_ ? record * k_ * queries : 0], k_, queries, queries};
}

Matrix SparseAttention::Weights(size_t record) {
  const size_t queries = heads_ * tokens_;
  return {&weights_[keeps_records_ ? record * k_ * queries : 0], k_, queries, queries};
}

void SparseAttention::ChooseAmongAll(ConstMatrix qkv, size_t record) {
  const Matrix scores = scores_.Top(tokens_);
  Transpose(qkv.Rows(record * tokens_, tokens_).Cols(0, width_), queries_.Top(width_));
  for (size_t head = 0; head < heads_; ++head) {
    MatMul(Head(qkv, record, head, kKeys), queries_.Rows(head * head_width_, head_width_), {},
           scores.Cols(head * tokens_, tokens_));
  }
  SoftmaxTopK(scores, scale_, Chosen(record), Weights(record));
}

void SparseAttention::SortByHash(ConstMatrix vectors, std::span<uint32_t> order, Matrix sorted) {
  const Matrix projections = projections_.Top(HashWindows::kBits);
  Transpose(vectors, queries_.Top(head_width_));
  MatMul(windows_.directions(), queries_.Top(head_width_), {}, projections);
  HashWindows::Sort(projections, order);
  for (size_t rank = 0; rank < tokens_; ++rank)
    Copy(vectors.Rows(order[rank], 1), sorted.Rows(rank, 1));
}

void SparseAttention::ChooseInWindows(ConstMatrix qkv, size_t record, size_t head) {
  const Matrix sorted = sorted_.Top(tokens_);
  const Matrix queries = queries_.Top(head_width_);
  const Matrix keys = sorted_.Rows(tokens_, tokens_);
  SortByHash(Head(qkv, record, head, kKeys), key_order_, keys);
  SortByHash(Head(qkv, record, head), query_order_, sorted);
  Transpose(sorted, queries);
  const Matrix scores = scores_.Top(windows_.size()).Cols(0, tokens_);
  for (size_t i = 0; i < windows_.count(); ++i) {
    const auto [first_key, first_query, count] = windows_[i];
    MatMul(keys.Rows(first_key, windows_.size()), queries.Cols(first_query, count), {},
           scores.Cols(first_query, count));
  }
  const Choices ranked{ranked_chosen_.data(), k_, tokens_, tokens_};
  SoftmaxTopK(scores, scale_, ranked, ranked_weights_.Top(k_));
  // From here on, nothing needs to know of the windows.
  const Choices chosen = Chosen(record).Cols(head * tokens_, tokens_);
  const Matrix weights = Weights(record).Cols(head * tokens_, tokens_);
  for (size_t rank = 0; rank < tokens_; ++rank) {
    const size_t first_key = windows_[rank / windows_.size()].first_key;
    for (size_t j = 0; j < k_; ++j) {
      chosen[j][query_order_[rank]] = key_order_[first_key + ranked[j][rank]];
      weights[j][query_order_[rank]] = ranked_weights_.Top(k_)[j][rank];
    }
  }
}

void SparseAttention::AddFromKeys(ConstChoices chosen, ConstMatrix weights, ConstMatrix values,
                                  Matrix out) const {
  if (k_ < tokens_) return AddChosen(chosen, weights, values, out);
  AddTransposedMatMul(weights, values, out);
}

void SparseAttention::AddToKeys(ConstChoices chosen, ConstMatrix weights, ConstMatrix values,
                                Matrix out) const {
  if (k_ < tokens_) return AddToChosen(chosen, weights, values, out);
  AddMatMul(weights, values, out);
}

void SparseAttention::DotWithKeys(ConstChoices chosen, ConstMatrix a, ConstMatrix b, Matrix dots) {
  if (k_ < tokens_) return DotChosen(chosen, a, b, dots);
  Transpose(a, queries_.Top(head_width_));
  MatMul(b, queries_.Top(head_width_), {}, dots);
}

void SparseAttention::Forward(ConstMatrix qkv, Matrix out) {
  for (size_t record = 0; record < out.rows / tokens_; ++record) {
    if (windows_.count() == 1) ChooseAmongAll(qkv, record);
    for (size_t head = 0; head < heads_; ++head) {
      if (windows_.count() > 1) ChooseInWindows(qkv, record, head);
      AddFromKeys(Chosen(record).Cols(head * tokens_, tokens_),
                  Weights(record).Cols(head * tokens_, tokens_), Head(qkv, record, head, kValues),
                  Head(out, record, head));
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
      AddToKeys(chosen, weights, d_head, part(d_qkv, kValues));
      DotWithKeys(chosen, d_head, part(qkv, kValues), d_scores);
      SoftmaxTopKBackward(weights, scale_, d_scores);
      AddFromKeys(chosen, d_scores, part(qkv, kKeys), part(d_qkv, kQueries));
      AddToKeys(chosen, d_scores, part(qkv, kQueries), part(d_qkv, kKeys));
    }
  }
}

}  // namespace neuropulse
