#include "snn/model/self_attention.h"

#include "snn/model/settings.h"

namespace neuropulse {

SelfAttention::SelfAttention(const Settings& settings, Capacity capacity, Layout& layout)
    : tokens_(TokenCount(settings)),
      width_(settings.attention.width),
      norm_("attention.norm", width_, tokens_, capacity, layout),
      qkv_layer_("attention.qkv", width_, 3 * width_, Linear::kNoBias, layout),
      attention_(settings, settings.attention.heads, capacity),
      output_layer_("attention.output", width_, width_, Linear::kNoBias, layout),
      qkv_(capacity.records * tokens_, 3 * width_),
      heads_(capacity.records * tokens_, width_),
      d_qkv_(capacity.BackwardRecords() * tokens_, 3 * width_),
      d_heads_(capacity.BackwardRecords() * tokens_, width_) {}

void SelfAttention::Forward(const Floats& weights, Matrix tokens) {
  const size_t rows = tokens.rows;
  qkv_layer_.Forward(weights, norm_.Forward(weights, tokens), qkv_.Top(rows));
  attention_.Forward(qkv_.Top(rows), heads_.Zeros(rows));
  output_layer_.AddForward(weights, heads_.Top(rows), tokens);
}

void SelfAttention::Backward(const Backprop& backprop, Matrix d_tokens) {
  const size_t rows = d_tokens.rows;
  output_layer_.Backward(backprop, heads_.Top(rows), d_tokens, d_heads_.Top(rows));
  attention_.Backward(qkv_.Top(rows), d_heads_.Top(rows), d_qkv_.Zeros(rows));
  qkv_layer_.Backward(backprop, norm_.Output(rows), d_qkv_.Top(rows), norm_.OutputGradient(rows));
  norm_.Backward(backprop, d_tokens);
}

void SelfAttention::AddCoactivity(ConstMatrix tokens, Floats& sums) {
  qkv_layer_.AddCoactivity(norm_.Output(tokens.rows), qkv_.Top(tokens.rows), sums);
  output_layer_.AddCoactivity(heads_.Top(tokens.rows), tokens, sums);
}

}  // namespace neuropulse
