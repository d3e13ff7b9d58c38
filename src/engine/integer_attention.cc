#include "engine/integer_attention.h"

#include <algorithm>
#include <cmath>

#include "kernels/tokenwise.h"
#include "model/settings.h"

namespace neuropulse {

IntegerAttention::IntegerAttention(const Settings& settings, size_t heads)
    : tokens_(TokenCount(settings)),
      k_(KeysPerQuery(settings)),
      width_(settings.attention.width),
      head_width_(width_ / heads),
      scale_(1 / std::sqrt(static_cast<float>(head_width_))),
      queries_(head_width_, tokens_),
      keys_(head_width_, tokens_),
      scores_(tokens_, tokens_),
      weights_(tokens_, tokens_) {}

void IntegerAttention::Run(const ConstMatrix& qkv, const Matrix& out) {
  for (size_t first = 0; first < width_; first += head_width_) {
    Quantize(qkv.Rows(first, head_width_), queries_);
    Quantize(qkv.Rows(width_ + first, head_width_), keys_);
    Compare(keys_, queries_, scores_.All());
    WeighTopK(scores_.All(), scale_, k_, weights_.All());
    AddWeighted(qkv.Rows(2 * width_ + first, head_width_), weights_.All(),
                out.Rows(first, head_width_));
  }
}

// Zeros come from silent populations. Each of the k chosen values counts in full.
Operations IntegerAttention::Count(const ConstMatrix& qkv) const {
  const auto active = [&](size_t row) { return tokens_ - std::ranges::count(qkv[row], 0.0F); };
  size_t products = width_ * tokens_ * k_;
  for (size_t i = 0; i < width_; ++i) products += active(i) * active(width_ + i);
  return {.effective_macs = static_cast<double>(products),
          .dense = static_cast<double>(2 * width_ * tokens_ * tokens_)};
}

}  // namespace neuropulse
