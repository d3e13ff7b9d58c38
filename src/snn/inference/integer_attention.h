// Top-k attention among the tokens of one record, Eq. 9-10, with int8 queries and keys.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "neuropulse/settings.h"
#include "snn/inference/integer_linear.h"
#include "snn/model/hash_windows.h"

namespace neuropulse {

class IntegerAttention {
 public:
  IntegerAttention(const Settings& settings, size_t heads);

  size_t heads() const { return width_ / head_width_; }

  // qkv: [3 x width, tokens], queries above keys above values. Adds to `out`, [width, tokens].
  // Unless `shown` is empty, it is zeros of [heads, queries, keys], and gets the weights.
  void Run(const ConstMatrix& qkv, const Matrix& out, std::span<float> shown = {});
  // `qkv` is that of the last run.
  Operations Count(const ConstMatrix& qkv) const;

 private:
  enum Part : uint8_t { kQueries, kKeys, kValues };

  ConstMatrix Head(const ConstMatrix& qkv, size_t head, Part part) const {
    return qkv.Rows(part * width_ + head * head_width_, head_width_);
  }
  // Where `orders_` has the token of each rank. Values go with their keys.
  size_t OrderAt(size_t head, Part part) const {
    return (2 * head + (part != kQueries ? 1 : 0)) * tokens_;
  }

  // For as many queries as keys, which are those from the rank `first` on.
  void Attend(ConstMatrix queries, ConstMatrix keys, ConstMatrix values, Matrix out, size_t head,
              size_t first, std::span<float> shown);
  void AttendInWindows(const ConstMatrix& qkv, size_t head, Matrix out, std::span<float> shown);

  size_t tokens_;
  size_t k_;
  size_t width_;
  size_t head_width_;
  float scale_;
  HashWindows windows_;
  std::vector<uint32_t> orders_;
  TokenBuffer projections_;
  TokenBuffer gathered_;  // A window's queries, keys and values.
  TokenBuffer attended_;
  Int8Tokens queries_;
  Int8Tokens keys_;
  TokenBuffer scores_;  // These two are for a few queries at a time.
  TokenBuffer weights_;
};

}  // namespace neuropulse
