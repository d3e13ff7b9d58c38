// Top-k attention among the tokens of one record, Eq. 9-10, with int8 queries and keys.
#pragma once

#include <cstddef>

#include "engine/integer_linear.h"
#include "neuropulse/settings.h"

namespace neuropulse {

class IntegerAttention {
 public:
  IntegerAttention(const Settings& settings, size_t heads);

  // qkv: [3 x width, tokens], queries above keys above values. Adds to `out`, [width, tokens].
  void Run(const ConstMatrix& qkv, const Matrix& out);
  Operations Count(const ConstMatrix& qkv) const;

 private:
  size_t tokens_;
  size_t k_;
  size_t width_;
  size_t head_width_;
  float scale_;
  Int8Tokens queries_;
  Int8Tokens keys_;
  TokenBuffer scores_;
  TokenBuffer weights_;
};

}  // namespace neuropulse
