#include "snn/inference/integer_attention.h"

#include <algorithm>
#include <cmath>

#include "snn/kernels/tokenwise.h"
#include "snn/model/settings.h"

namespace neuropulse {
namespace {

constexpr size_t kQueriesAtOnce = 2 * kTile;

}  // namespace

IntegerAttention::IntegerAttention(const Settings& settings, size_t heads)
    : tokens_(TokenCount(settings)),
      k_(KeysPerQuery(settings)),
      width_(settings.attention.width),
      head_width_(width_ / heads),
      scale_(1 / std::sqrt(static_cast<float>(head_width_))),
      windows_(settings, head_width_),
      orders_(2 * heads * tokens_),
      projections_(HashWindows::kBits, tokens_),
      gathered_(3 * head_width_, windows_.size()),
      attended_(head_width_, windows_.size()),
      queries_(head_width_, windows_.size()),
      keys_(head_width_, windows_.size()),
      scores_(windows_.size(), std::min(windows_.size(), kQueriesAtOnce)),
      weights_(scores_) {
  for (size_t i = 0; i < orders_.size(); ++i) orders_[i] = i % tokens_;
}

void IntegerAttention::Attend(ConstMatrix queries, ConstMatrix keys, ConstMatrix values, Matrix out,
                              size_t head, size_t first, std::span<float> shown) {
  Quantize(queries, queries_);
  Quantize(keys, keys_);
  for (size_t query = 0; query < out.cols; query += kQueriesAtOnce) {
    const size_t count = std::min(kQueriesAtOnce, out.cols - query);
    const Matrix scores = scores_.All().Cols(0, count);
    const Matrix weights = weights_.All().Cols(0, count);
    Compare(keys_, queries_, query, scores);
    WeighTopK(scores, scale_, k_, weights);
    AddWeighted(values, weights, out.Cols(query, count));
    for (size_t i = 0; !shown.empty() && i < count; ++i) {
      const size_t rank = first + query + i;
      if (windows_[rank / windows_.size()].first_key != first) continue;
      const size_t row = head * tokens_ + orders_[OrderAt(head, kQueries) + rank];
      for (size_t key = 0; key < weights.rows; ++key)
        shown[row * tokens_ + orders_[OrderAt(head, kKeys) + first + key]] = weights[key][i];
    }
  }
}

void IntegerAttention::AttendInWindows(const ConstMatrix& qkv, size_t head, Matrix out,
                                       std::span<float> shown) {
  for (const Part part : {kQueries, kKeys}) {
    AddWeighted(windows_.directions(), Head(qkv, head, part), projections_.Zeros());
    HashWindows::Sort(projections_.All(), std::span(orders_).subspan(OrderAt(head, part), tokens_));
  }
  const auto gather = [&](Part part, size_t first) {
    const ConstMatrix from = Head(qkv, head, part);
    const Matrix to = gathered_.All().Rows(part * head_width_, head_width_);
    const uint32_t* order = &orders_[OrderAt(head, part) + first];
    for (size_t row = 0; row < to.rows; ++row) {
      for (size_t i = 0; i < to.cols; ++i) to[row][i] = from[row][order[i]];
    }
    return to;
  };
  const uint32_t* query_order = &orders_[OrderAt(head, kQueries)];
  for (size_t i = 0; i < windows_.count(); ++i) {
    const auto [first, first_query, queries] = windows_[i];
    const Matrix attended = attended_.Zeros();
    Attend(gather(kQueries, first), gather(kKeys, first), gather(kValues, first), attended, head,
           first, shown);
    for (size_t row = 0; row < out.rows; ++row) {
      for (size_t rank = first_query; rank < first_query + queries; ++rank)
        out[row][query_order[rank]] += attended[row][rank - first];
    }
  }
}

void IntegerAttention::Run(const ConstMatrix& qkv, const Matrix& out, std::span<float> shown) {
  for (size_t head = 0; head * head_width_ < width_; ++head) {
    const Matrix own = out.Rows(head * head_width_, head_width_);
    if (windows_.size() < tokens_) {
      AttendInWindows(qkv, head, own, shown);
    } else {
      Attend(Head(qkv, head, kQueries), Head(qkv, head, kKeys), Head(qkv, head, kValues), own, head,
             0, shown);
    }
  }
}

// Zeros come from silent populations. Each of the k chosen values counts in full.
Operations IntegerAttention::Count(const ConstMatrix& qkv) const {
  size_t products = width_ * tokens_ * k_;
  size_t hashed = 0;
  for (size_t channel = 0; channel < width_; ++channel) {
    const auto active = [&](Part part, size_t first, size_t count) -> size_t {
      const std::span<const float> row = qkv[part * width_ + channel];
      const uint32_t* order = &orders_[OrderAt(channel / head_width_, part) + first];
      return std::count_if(order, order + count, [&](uint32_t token) { return row[token] != 0; });
    };
    for (size_t i = 0; i < windows_.count(); ++i) {
      const auto [first_key, first_query, queries] = windows_[i];
      products +=
          active(kQueries, first_query, queries) * active(kKeys, first_key, windows_.size());
    }
    if (windows_.size() < tokens_)
      hashed += active(kQueries, 0, tokens_) + active(kKeys, 0, tokens_);
  }
  return {.effective_acs = static_cast<double>(HashWindows::kBits * hashed),
          .effective_macs = static_cast<double>(products),
          .dense = static_cast<double>(2 * width_ * tokens_ * tokens_)};
}

}  // namespace neuropulse
