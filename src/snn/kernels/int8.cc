#include "snn/kernels/int8.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "snn/kernels/int8.cc"
#include <hwy/foreach_target.h>

#include "snn/kernels/tile-inl.h"

HWY_BEFORE_NAMESPACE();
namespace neuropulse::HWY_NAMESPACE {
namespace {

using PairVector = hn::Vec<Integers>;

constexpr float kLeastPeak = 1e-20F;  // Keeps the scale of zeros finite.

// For each lane, a sum of the products of pairs.
class DotSum {
 public:
  HWY_INLINE DotSum() : first_(hn::Zero(Integers())), second_(first_) {}

  HWY_INLINE void Add(PairVector a, PairVector b) {
#if HWY_TARGET == HWY_SCALAR
    first_.raw += HalfOf(a.raw, 0) * HalfOf(b.raw, 0) + HalfOf(a.raw, 1) * HalfOf(b.raw, 1);
#else
    const hn::Repartition<int16_t, Integers> halves;
    first_ = hn::ReorderWidenMulAccumulate(Integers(), hn::BitCast(halves, a),
                                           hn::BitCast(halves, b), first_, second_);
#endif
  }

  HWY_INLINE hn::Vec<Reals> Times(hn::Vec<Reals> scale) const {
    return hn::Mul(hn::ConvertTo(Reals(), hn::RearrangeToOddPlusEven(first_, second_)), scale);
  }

 private:
  PairVector first_;
  PairVector second_;
};

}  // namespace

void Quantize(const ConstMatrix& x_view, Int8Tokens& rounded) {
  const ConstMatrix x = x_view;
  const Reals d;
  const size_t stride = rounded.stride();
  for (size_t token = 0; token < stride; token += kStep) {
    const float* values = x.data + token;
    auto peak = hn::Set(d, kLeastPeak);
    for (size_t i = 0; i < x.rows; ++i)
      peak = hn::Max(peak, hn::Abs(hn::Load(d, values + i * x.stride)));
    hn::Store(hn::Mul(peak, hn::Set(d, 1 / kInt8Peak)), d, &rounded.scales[token]);
    const auto factor = hn::Div(hn::Set(d, kInt8Peak), peak);
    const auto round = [&](size_t i) HWY_ATTR {
      return hn::NearestInt(hn::Mul(hn::Load(d, values + i * x.stride), factor));
    };
    int32_t* out = &rounded.pairs[token];
    for (size_t i = 0; i < x.rows; i += 2) {
      auto pair = hn::And(round(i), hn::Set(Integers(), 0xFFFF));
      if (i + 1 < x.rows) pair = hn::Or(pair, hn::ShiftLeft<16>(round(i + 1)));
      hn::Store(pair, Integers(), out + i / 2 * stride);
    }
  }
}

float QuantizeOne(std::span<const float> x, int16_t* rounded) {
  const Reals d;
  auto peak = hn::Set(d, kLeastPeak);
  for (size_t i = 0; i < x.size(); i += kStep) peak = hn::Max(peak, hn::Abs(hn::LoadU(d, &x[i])));
  peak = hn::MaxOfLanes(d, peak);
  const auto factor = hn::Div(hn::Set(d, kInt8Peak), peak);
  const hn::Rebind<int16_t, Reals> narrow;
  for (size_t i = 0; i < x.size(); i += kStep) {
    const auto whole = hn::NearestInt(hn::Mul(hn::LoadU(d, &x[i]), factor));
    hn::StoreU(hn::DemoteTo(narrow, whole), narrow, rounded + i);
  }
  return hn::GetLane(peak) / kInt8Peak;
}

void Multiply(const Int8Weights& weights, const Int8Tokens& x, Result result,
              const Matrix& y_view) {
  const Matrix y = y_view;
  const Reals d;
  const size_t stride = x.stride();
  const size_t pairs = weights.pair_count();
  for (size_t token = 0; token < stride; token += kStep) {
    const auto token_scale = hn::Load(d, &x.scales[token]);
    for (size_t first = 0; first < weights.outputs; first += kTile) {
      DotSum sums[kTile];
      const int32_t* tile = &weights.pairs[weights.Index(0, first)];
      const int32_t* inputs = &x.pairs[token];
      for (size_t pair = 0; pair < pairs; ++pair, tile += kTile, inputs += stride) {
        const PairVector values = hn::Load(Integers(), inputs);
#pragma GCC unroll 8
        for (size_t i = 0; i < kTile; ++i) sums[i].Add(values, hn::Set(Integers(), tile[i]));
      }
      const float* scales = &weights.scales[first];
      const float* biases = &weights.biases[first];
#pragma GCC unroll 8
      for (size_t i = 0; i < kTile; ++i) {
        float* out = y.data + (first + i) * y.stride + token;
        const auto value = hn::Add(sums[i].Times(hn::Mul(token_scale, hn::Set(d, scales[i]))),
                                   hn::Set(d, biases[i]));
        hn::Store(result == Result::kAdd ? hn::Add(value, hn::Load(d, out)) : value, d, out);
      }
    }
  }
}

void MultiplyOne(const Int8Weights& weights, const int16_t* x, float scale, float* y) {
  const Reals d;
  const size_t pairs = weights.pair_count();
  for (size_t first = 0; first < weights.outputs; first += kStep) {
    DotSum sum;
    const int32_t* tile = &weights.pairs[weights.Index(0, first)];
#pragma GCC unroll 4
    for (size_t i = 0; i < pairs; ++i) {
      int32_t pair = 0;
      std::memcpy(&pair, x + 2 * i, sizeof(pair));
      sum.Add(hn::Load(Integers(), tile + i * kTile), hn::Set(Integers(), pair));
    }
    const auto scales = hn::Mul(hn::Set(d, scale), hn::Load(d, &weights.scales[first]));
    hn::StoreU(hn::Add(sum.Times(scales), hn::Load(d, &weights.biases[first])), d, y + first);
  }
}

void MultiplyEach(const Int8Tokens& weights, const Int8Tokens& x, const Matrix& y_view) {
  const Matrix y = y_view;
  const Reals d;
  const size_t stride = x.stride();
  const size_t size = x.pairs.size();
  for (size_t token = 0; token < stride; token += kStep) {
    const auto scale = hn::Mul(hn::Load(d, &x.scales[token]), hn::Load(d, &weights.scales[token]));
    for (size_t first = 0; first < y.rows; first += kTile) {
      DotSum sums[kTile];
      const int32_t* tile = &weights.pairs[first * size];
      for (size_t row = token; row < size; row += stride) {
        const PairVector values = hn::Load(Integers(), &x.pairs[row]);
#pragma GCC unroll 8
        for (size_t i = 0; i < kTile; ++i)
          sums[i].Add(values, hn::Load(Integers(), tile + i * size + row));
      }
#pragma GCC unroll 8
      for (size_t i = 0; i < kTile; ++i)
        hn::Store(sums[i].Times(scale), d, y.data + (first + i) * y.stride + token);
    }
  }
}

void Compare(const Int8Tokens& keys, const Int8Tokens& queries, size_t first_query,
             const Matrix& scores_view) {
  const Matrix scores = scores_view;
  const Reals d;
  const size_t stride = queries.stride();
  for (size_t column = 0; column < scores.cols; column += kStep) {
    const size_t query = first_query + column;
    const auto query_scale = hn::Load(d, &queries.scales[query]);
    for (size_t first = 0; first < stride; first += kTile) {
      DotSum sums[kTile];
      for (size_t row = 0; row < queries.pairs.size(); row += stride) {
        const PairVector values = hn::Load(Integers(), &queries.pairs[row + query]);
#pragma GCC unroll 8
        for (size_t i = 0; i < kTile; ++i)
          sums[i].Add(values, hn::Set(Integers(), keys.pairs[row + first + i]));
      }
#pragma GCC unroll 8
      for (size_t i = 0; i < kTile; ++i) {
        const auto scale = hn::Mul(query_scale, hn::Set(d, keys.scales[first + i]));
        hn::Store(sums[i].Times(scale), d, scores.data + (first + i) * scores.stride + column);
      }
    }
  }
}

}  // namespace neuropulse::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace neuropulse {

HWY_EXPORT(Quantize);
HWY_EXPORT(QuantizeOne);
HWY_EXPORT(Multiply);
HWY_EXPORT(MultiplyOne);
HWY_EXPORT(MultiplyEach);
HWY_EXPORT(Compare);

Int8Weights::Int8Weights(ConstMatrix weights, std::span<const float> bias)
    : inputs(weights.rows),
      outputs(weights.cols),
      pairs(pair_count() * RoundUp(outputs, kTile)),
      scales(RoundUp(outputs, kTile)),
      biases(scales.size()) {
  std::ranges::copy(bias, biases.begin());
  // Outputs take the place of tokens.
  Floats padded(inputs * scales.size());
  const Matrix columns{padded.data(), inputs, outputs, scales.size()};
  Copy(weights, columns);
  Int8Tokens rounded(inputs, outputs);
  Quantize(columns, rounded);
  scales = rounded.scales;
  for (size_t pair = 0; pair < pair_count(); ++pair) {
    for (size_t output = 0; output < outputs; ++output)
      pairs[Index(pair, output)] = rounded.pairs[pair * rounded.stride() + output];
  }
}

void Quantize(const ConstMatrix& x, Int8Tokens& rounded) {
  HWY_DYNAMIC_DISPATCH(Quantize)(x, rounded);
}

float QuantizeOne(std::span<const float> x, std::span<int16_t> rounded) {
  return HWY_DYNAMIC_DISPATCH(QuantizeOne)(x, rounded.data());
}

void Multiply(const Int8Weights& weights, const Int8Tokens& x, Result result, const Matrix& y) {
  HWY_DYNAMIC_DISPATCH(Multiply)(weights, x, result, y);
}

void MultiplyOne(const Int8Weights& weights, std::span<const int16_t> x, float scale,
                 std::span<float> y) {
  HWY_DYNAMIC_DISPATCH(MultiplyOne)(weights, x.data(), scale, y.data());
}

void MultiplyEach(const Int8Tokens& weights, const Int8Tokens& x, const Matrix& y) {
  HWY_DYNAMIC_DISPATCH(MultiplyEach)(weights, x, y);
}

void Compare(const Int8Tokens& keys, const Int8Tokens& queries, size_t first_query,
             const Matrix& scores) {
  HWY_DYNAMIC_DISPATCH(Compare)(keys, queries, first_query, scores);
}

}  // namespace neuropulse
#endif
