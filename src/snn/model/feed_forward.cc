#include "snn/model/feed_forward.h"

#include "snn/kernels/rowwise.h"
#include "snn/model/settings.h"

namespace neuropulse {

FeedForward::FeedForward(const Settings& settings, Capacity capacity, Layout& layout)
    : tokens_(TokenCount(settings)),
      norm_("ffn.norm", settings.attention.width, tokens_, capacity, layout),
      first_("ffn.first", settings.attention.width, settings.attention.feed_forward, Linear::kBias,
             layout),
      second_("ffn.second", settings.attention.feed_forward, settings.attention.width,
              Linear::kBias, layout),
      hidden_(capacity.records * tokens_, settings.attention.feed_forward),
      mean_(capacity.records, settings.attention.feed_forward),
      d_mean_(capacity.BackwardRecords(), settings.attention.feed_forward) {}

void FeedForward::Forward(const Floats& weights, ConstMatrix tokens, Matrix pooled) {
  const Matrix hidden = hidden_.Top(tokens.rows);
  const Matrix mean = mean_.Top(pooled.rows);
  first_.Forward(weights, norm_.Forward(weights, tokens), hidden);
  for (size_t record = 0; record < pooled.rows; ++record) {
    MeanGelu(hidden.Rows(record * tokens_, tokens_), mean[record]);
  }
  second_.Forward(weights, mean, pooled);
  for (size_t record = 0; record < pooled.rows; ++record) {
    AddRowSum(1 / static_cast<float>(tokens_), tokens.Rows(record * tokens_, tokens_),
              pooled[record]);
  }
}

void FeedForward::Backward(const Backprop& backprop, ConstMatrix d_pooled, Matrix d_tokens) {
  const size_t rows = d_tokens.rows;
  const Matrix hidden = hidden_.Top(rows);
  const Matrix d_mean = d_mean_.Top(d_pooled.rows);
  second_.Backward(backprop, mean_.Top(d_pooled.rows), d_pooled, d_mean);
  for (size_t record = 0; record < d_pooled.rows; ++record) {
    MeanGeluBackward(d_mean[record], hidden.Rows(record * tokens_, tokens_));
    Broadcast(1 / static_cast<float>(tokens_), d_pooled[record],
              d_tokens.Rows(record * tokens_, tokens_));
  }
  first_.Backward(backprop, norm_.Output(rows), hidden, norm_.OutputGradient(rows));
  norm_.Backward(backprop, d_tokens);
}

void FeedForward::AddCoactivity(ConstMatrix pooled, Floats& sums) {
  const ConstMatrix hidden = hidden_.Top(pooled.rows * tokens_);
  MatrixBuffer active(hidden.rows, hidden.cols);
  for (size_t row = 0; row < hidden.rows; ++row) {
    MeanGelu(hidden.Rows(row, 1), active.Rows(row, 1)[0]);
  }
  first_.AddCoactivity(norm_.Output(hidden.rows), active.Top(hidden.rows), sums);
  second_.AddCoactivity(mean_.Top(pooled.rows), pooled, sums);
}

}  // namespace neuropulse
