// Top-k attention among the tokens of each record, Eq. 9-10. It has no weights of its own.
#pragma once

#include <cstdint>
#include <vector>

#include "neuropulse/settings.h"
#include "snn/kernels/top_k.h"
#include "snn/model/hash_windows.h"
#include "snn/model/parameters.h"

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

  void ChooseAmongAll(ConstMatrix qkv, size_t record);
  void ChooseInWindows(ConstMatrix qkv, size_t record, size_t head);
  // Fills `order`, and gives `sorted` the rows of `vectors` in that order.
  void SortByHash(ConstMatrix vectors, std::span<uint32_t> order, Matrix sorted);

  // As the kernels of top_k.h. Where every key is chosen, a dense product is much quicker.
  void AddFromKeys(ConstChoices chosen, ConstMatrix weights, ConstMatrix values, Matrix out) const;
  void AddToKeys(ConstChoices chosen, ConstMatrix weights, ConstMatrix values, Matrix out) const;
  void DotWithKeys(ConstChoices chosen, ConstMatrix a, ConstMatrix b, Matrix dots);

  size_t tokens_;
  size_t k_;
  size_t width_;
  size_t heads_;
  size_t head_width_;
  float scale_;
  bool keeps_records_;
  HashWindows windows_;
  std::vector<uint32_t> chosen_;
  Floats weights_;
  MatrixBuffer queries_;  // [width, tokens]
  MatrixBuffer scores_;   // [keys of a window, heads x tokens]
  MatrixBuffer d_scores_;

  // These are for one head in windows, and by rank.
  std::vector<uint32_t> query_order_;
  std::vector<uint32_t> key_order_;
  MatrixBuffer projections_;
  MatrixBuffer sorted_;  // The queries above the keys.
  std::vector<uint32_t> ranked_chosen_;
  MatrixBuffer ranked_weights_;
};

}  // namespace neuropulse
