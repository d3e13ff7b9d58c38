#include "snn/kernels/tokenwise.h"

#include <array>
#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>

#include "snn/kernels/int8.h"
#include "snn/kernels/rowwise.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "snn/kernels/tokenwise.cc"
#include <hwy/foreach_target.h>

#include "snn/kernels/cutoff-inl.h"
#include "snn/kernels/tile-inl.h"

HWY_BEFORE_NAMESPACE();
namespace neuropulse::HWY_NAMESPACE {
namespace {

using Vector = hn::Vec<Reals>;

// a b + c, rounded twice on every CPU.
HWY_INLINE Vector TimesPlus(Vector a, Vector b, float c) {
  return hn::Add(hn::Mul(a, b), hn::Set(Reals(), c));
}

// e^x for x <= 0, to about 1e-4: a power of two, times a Taylor series for the rest.
HWY_INLINE Vector Exp(Vector x) {
  const Reals d;
  const Integers whole;
  x = hn::Max(x, hn::Set(d, -60));
  const auto power = hn::NearestInt(hn::Mul(x, hn::Set(d, std::numbers::log2e_v<float>)));
  const auto rest =
      hn::Sub(x, hn::Mul(hn::ConvertTo(d, power), hn::Set(d, std::numbers::ln2_v<float>)));
  auto series = hn::Set(d, 1.0F / 24);
  for (const float term : {1.0F / 6, 0.5F, 1.0F, 1.0F}) series = TimesPlus(series, rest, term);
  return hn::Mul(series, hn::BitCast(d, hn::ShiftLeft<23>(hn::Add(power, hn::Set(whole, 127)))));
}

// For each query of a vector.
struct Found {
  Vector score;
  hn::Vec<Integers> place;  // From the first query's score for key 0.
};

HWY_INLINE Found Highest(const Matrix& scores, size_t query) {
  const Reals d;
  const auto stride = hn::Set(Integers(), static_cast<int32_t>(scores.stride));
  auto place = hn::Iota(Integers(), 0);
  Found found{hn::Load(d, scores.data + query), place};
  for (size_t key = 1; key < scores.rows; ++key) {
    const auto score = hn::Load(d, &scores[key][query]);
    place = hn::Add(place, stride);
    found.place =
        hn::IfThenElse(hn::RebindMask(Integers(), hn::Gt(score, found.score)), place, found.place);
    found.score = hn::Max(found.score, score);
  }
  return found;
}

HWY_INLINE Vector Weight(Vector score, Vector top, float scale) {
  return Exp(hn::Mul(hn::Sub(score, top), hn::Set(Reals(), scale)));
}

// These two give a vector of queries their weights before the division, and return the divisors.

HWY_INLINE Vector WeighFew(Matrix scores, size_t query, float scale, size_t k, Matrix weights) {
  const Reals d;
  for (size_t key = 0; key < scores.rows; ++key) hn::Store(hn::Zero(d), d, &weights[key][query]);
  Found found = Highest(scores, query);
  const Vector top = found.score;
  auto total = hn::Set(d, 1);
  hn::ScatterIndex(total, d, weights.data + query, found.place);
  for (size_t rank = 1; rank < k; ++rank) {
    hn::ScatterIndex(hn::Set(d, std::numeric_limits<float>::lowest()), d, scores.data + query,
                     found.place);
    found = Highest(scores, query);
    const auto weight = Weight(found.score, top, scale);
    hn::ScatterIndex(weight, d, weights.data + query, found.place);
    total = hn::Add(total, weight);
  }
  return total;
}

HWY_INLINE Vector WeighMany(Matrix scores, size_t query, float scale, size_t k, Matrix weights) {
  const Reals d;
  const Integers whole;
  const Vector top = Highest(scores, query).score;
  auto [floor, ties] = k < scores.rows ? FindCutoff(d, scores, query, k)
                                       : Cutoff<Reals>{hn::Set(d, -INFINITY), hn::Zero(whole)};
  auto total = hn::Zero(d);
  for (size_t key = 0; key < scores.rows; ++key) {
    const auto score = hn::Load(d, &scores[key][query]);
    const auto is_tie =
        hn::And(hn::RebindMask(whole, hn::Eq(score, floor)), hn::Gt(ties, hn::Zero(whole)));
    ties = hn::Add(ties, hn::VecFromMask(whole, is_tie));
    const auto weight = hn::IfThenElseZero(hn::Or(hn::Gt(score, floor), hn::RebindMask(d, is_tie)),
                                           Weight(score, top, scale));
    hn::Store(weight, d, &weights[key][query]);
    total = hn::Add(total, weight);
  }
  return total;
}

}  // namespace

void NormalizeTokens(const ConstMatrix& x_view, const float* gain, const float* shift,
                     const Matrix& y_view) {
  const ConstMatrix x = x_view;
  const Matrix y = y_view;
  const Reals d;
  const auto share = hn::Set(d, 1 / static_cast<float>(x.rows));
  for (size_t token = 0; token < x.cols; token += kStep) {
    const auto at = [&](size_t i) HWY_ATTR { return hn::Load(d, &x[i][token]); };
    auto mean = hn::Zero(d);
    for (size_t i = 0; i < x.rows; ++i) mean = hn::Add(mean, at(i));
    mean = hn::Mul(mean, share);
    auto squares = hn::Zero(d);
    for (size_t i = 0; i < x.rows; ++i) {
      const auto centred = hn::Sub(at(i), mean);
      squares = hn::Add(squares, hn::Mul(centred, centred));
    }
    const auto factor = hn::Div(hn::Set(d, 1), hn::Sqrt(TimesPlus(squares, share, kVarianceFloor)));
    for (size_t i = 0; i < x.rows; ++i) {
      const auto standard = hn::Mul(hn::Sub(at(i), mean), factor);
      hn::Store(TimesPlus(standard, hn::Set(d, gain[i]), shift[i]), d, &y[i][token]);
    }
  }
}

// Phi(-a) is from formula 26.2.18 of Abramowitz and Stegun. Its error of 2.5e-4 is far under that
// of the int8 product that follows.
void Gelu(const Matrix& x_view) {
  const Matrix x = x_view;
  const Reals d;
  for (size_t i = 0; i < x.rows; ++i) {
    for (size_t token = 0; token < x.cols; token += kStep) {
      const auto value = hn::Load(d, &x[i][token]);
      const auto size = hn::Min(hn::Abs(value), hn::Set(d, 20));
      auto q = hn::Set(d, 0.019527F);
      for (const float term : {0.000344F, 0.115194F, 0.196854F, 1.0F}) q = TimesPlus(q, size, term);
      q = hn::Mul(q, q);
      const auto lost = hn::Div(hn::Mul(size, hn::Set(d, 0.5F)), hn::Mul(q, q));
      hn::Store(hn::Sub(hn::Max(value, hn::Zero(d)), lost), d, &x[i][token]);
    }
  }
}

void WeighTopK(const Matrix& scores_view, float scale, size_t k, const Matrix& weights_view) {
  const Matrix scores = scores_view;
  const Matrix weights = weights_view;
  const Reals d;

  const bool are_few = k <= kMostRescans && k < scores.rows;
  for (size_t query = 0; query < scores.cols; query += kStep) {
    const Vector total = are_few ? WeighFew(scores, query, scale, k, weights)
                                 : WeighMany(scores, query, scale, k, weights);
    const auto share = hn::Div(hn::Set(d, 1), total);
    for (size_t key = 0; key < scores.rows; ++key)
      hn::Store(hn::Mul(hn::Load(d, &weights[key][query]), share), d, &weights[key][query]);
  }
}

void AddWeighted(const ConstMatrix& values_view, const ConstMatrix& weights_view,
                 const Matrix& out_view) {
  const ConstMatrix values = values_view;
  const ConstMatrix weights = weights_view;
  const Matrix out = out_view;
  const Reals d;
  const auto add_rows = [&]<size_t Rows>(size_t first, size_t query) HWY_ATTR {
    Vector sums[Rows];
    for (size_t i = 0; i < Rows; ++i) sums[i] = hn::Load(d, &out[first + i][query]);
    for (size_t key = 0; key < weights.rows; ++key) {
      const auto weight = hn::Load(d, &weights[key][query]);
#pragma GCC unroll 8
      for (size_t i = 0; i < Rows; ++i)
        sums[i] = hn::Add(sums[i], hn::Mul(weight, hn::Set(d, values[first + i][key])));
    }
    for (size_t i = 0; i < Rows; ++i) hn::Store(sums[i], d, &out[first + i][query]);
  };
  for (size_t query = 0; query < out.cols; query += kStep) {
    size_t row = 0;
    for (; row + kTile <= out.rows; row += kTile) add_rows.operator()<kTile>(row, query);
    for (; row < out.rows; ++row) add_rows.operator()<1>(row, query);
  }
}

}  // namespace neuropulse::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace neuropulse {

HWY_EXPORT(NormalizeTokens);
HWY_EXPORT(Gelu);
HWY_EXPORT(WeighTopK);
HWY_EXPORT(AddWeighted);

void NormalizeTokens(const ConstMatrix& x, std::span<const float> gain,
                     std::span<const float> shift, const Matrix& y) {
  HWY_DYNAMIC_DISPATCH(NormalizeTokens)(x, gain.data(), shift.data(), y);
}

void Gelu(const Matrix& x) { HWY_DYNAMIC_DISPATCH(Gelu)(x); }

// Each of a tile's places is summed apart, and then those sums in a fixed order.
void MeanToken(const ConstMatrix& x, std::span<float> mean) {
  const float share = 1 / static_cast<float>(x.cols);
  const size_t whole = x.cols / kTile * kTile;
  for (size_t i = 0; i < x.rows; ++i) {
    const float* row = x[i].data();
    std::array<float, kTile / 2> sums{};
    for (size_t token = 0; token < whole; token += kTile) {
      for (size_t j = 0; j < sums.size(); ++j)
        sums[j] += row[token + j] + row[token + j + sums.size()];
    }
    mean[i] =
        std::accumulate(row + whole, row + x.cols, (sums[0] + sums[2]) + (sums[1] + sums[3])) *
        share;
  }
}

void WeighTopK(const Matrix& scores, float scale, size_t k, const Matrix& weights) {
  HWY_DYNAMIC_DISPATCH(WeighTopK)(scores, scale, k, weights);
}

void AddWeighted(const ConstMatrix& values, const ConstMatrix& weights, const Matrix& out) {
  HWY_DYNAMIC_DISPATCH(AddWeighted)(values, weights, out);
}

}  // namespace neuropulse
#endif
