#include "snn/inference/integer_transformer.h"

#include <algorithm>

#include "snn/kernels/tokenwise.h"
#include "snn/model/settings.h"

namespace neuropulse {
namespace {

// In the form that MultiplyEach takes.
Int8Tokens RoundProjection(ConstMatrix weights, size_t population, size_t steps) {
  const size_t inputs = RoundUp(population, 2);
  TokenBuffer by_token(RoundUp(weights.cols, kTile) * inputs, weights.rows / population);
  const Matrix all = by_token.All();
  for (size_t neuron = 0; neuron < weights.rows; ++neuron) {
    for (size_t output = 0; output < weights.cols; ++output) {
      // Eq. 7: a rate is a count over the steps.
      all[output * inputs + neuron % population][neuron / population] =
          weights[neuron][output] / static_cast<float>(steps);
    }
  }
  Int8Tokens rounded(all.rows, all.cols);
  Quantize(all, rounded);
  return rounded;
}

}  // namespace

IntegerTransformer::SelfAttention::SelfAttention(const ModelData& model, const Layout& layout)
    : norm(model, layout, "attention.norm"),
      qkv_layer(layout.Find("attention.qkv.weight").In(model.weights), {},
                TokenCount(model.settings)),
      attention(model.settings, model.settings.attention.heads),
      output_layer(layout.Find("attention.output.weight").In(model.weights), {},
                   TokenCount(model.settings)),
      qkv(3 * model.settings.attention.width, TokenCount(model.settings)),
      heads(model.settings.attention.width, TokenCount(model.settings)) {}

IntegerTransformer::IntegerTransformer(const ModelData& model, const Layout& layout)
    : modules_(model.settings.spiking.layers.size()),
      population_(model.settings.attention.population),
      token_count_(TokenCount(model.settings)),
      width_(model.settings.attention.width),
      tokens_(width_, token_count_),
      normalized_(width_, token_count_),
      counts_(population_, token_count_),
      projected_(layout.Find("rcca.weight").cols, token_count_),
      projection_(RoundProjection(layout.Find("rcca.weight").In(model.weights), population_,
                                  model.settings.encoder.steps)),
      fan_out_(population_ * token_count_),

      norm_(model, layout, "ffn.norm"),
      first_(layout.Find("ffn.first.weight").In(model.weights),
             layout.Find("ffn.first.bias").Vector(model.weights), token_count_),
      second_(layout.Find("ffn.second.weight").In(model.weights),
              layout.Find("ffn.second.bias").Vector(model.weights)),
      hidden_(model.settings.attention.feed_forward, token_count_),
      mean_hidden_(RoundUp(model.settings.attention.feed_forward, kTile)) {
  std::ranges::fill(counts_.scales, 1.0F);
  for (size_t output = 0; output < projected_.All().rows; ++output) {
    const size_t first = output * RoundUp(population_, 2);
    for (size_t i = 0; i < fan_out_.size(); ++i)
      fan_out_[i] += projection_.At(first + i % population_, i / population_) != 0 ? 1 : 0;
  }
  if (!model.settings.ablation.no_rcca) rcca_.emplace(model.settings, 1);
  if (!model.settings.ablation.no_self_attention) self_attention_.emplace(model, layout);
}

void IntegerTransformer::Run(std::span<const int16_t> counts, std::span<float> mean_token,
                             Laps* laps) {
  RunRcca(counts);
  EndLap(laps, modules_.rcca);
  if (self_attention_) {
    auto& [norm, qkv_layer, attention, output_layer, qkv, heads] = *self_attention_;
    NormalizeTokens(tokens_.All(), norm.gain, norm.shift, normalized_.All());
    qkv_layer.Run(normalized_.All(), Result::kSet, qkv.All());
    attention.Run(qkv.All(), heads.Zeros());
    output_layer.Run(heads.All(), Result::kAdd, tokens_.All());
    EndLap(laps, modules_.self_attention);
  }
  RunFeedForward(mean_token);
  EndLap(laps, modules_.feed_forward);
}

void IntegerTransformer::RunRcca(std::span<const int16_t> counts) {
  for (size_t token = 0; token < token_count_; ++token) {
    const int16_t* own = &counts[token * population_];
    for (size_t i = 0; i < population_; i += 2) {
      counts_.pairs[i / 2 * counts_.stride() + token] =
          PairOf(own[i], i + 1 < population_ ? own[i + 1] : 0);
    }
  }
  const Matrix projected = projected_.All();
  MultiplyEach(projection_, counts_, projected);
  const Matrix values = projected.Rows(projected.rows - width_, width_);
  std::copy_n(values.data, width_ * values.stride, tokens_.All().data);
  if (rcca_) rcca_->Run(projected, tokens_.All());
}

void IntegerTransformer::RunFeedForward(std::span<float> mean_token) {
  NormalizeTokens(tokens_.All(), norm_.gain, norm_.shift, normalized_.All());
  first_.Run(normalized_.All(), Result::kSet, hidden_.All());
  Gelu(hidden_.All());
  MeanToken(hidden_.All(), mean_hidden_);
  MeanToken(tokens_.All(), mean_token);
  std::ranges::transform(second_.Run(mean_hidden_), mean_token, mean_token.begin(), std::plus());
}

std::vector<IntegerTransformer::Block> IntegerTransformer::AttentionBlocks() {
  std::vector<Block> blocks;
  if (rcca_) blocks.push_back({modules_.rcca, *rcca_, projected_.All()});
  if (self_attention_) {
    blocks.push_back(
        {modules_.self_attention, self_attention_->attention, self_attention_->qkv.All()});
  }
  return blocks;
}

Operations IntegerTransformer::CountProjection() const {
  size_t products = 0;
  for (size_t i = 0; i < fan_out_.size(); ++i)
    products += counts_.At(i % population_, i / population_) != 0 ? fan_out_[i] : 0;
  return {.effective_macs = static_cast<double>(products),
          .dense = static_cast<double>(fan_out_.size() * projected_.All().rows)};
}

void IntegerTransformer::Count(Workload& workload) const {
  const auto of = [&](size_t module) -> Operations& { return workload.modules[module].operations; };
  of(modules_.rcca) += CountProjection();
  if (rcca_) of(modules_.rcca) += rcca_->Count(projected_.All());
  if (self_attention_) {
    const SelfAttention& block = *self_attention_;
    of(modules_.self_attention) += block.qkv_layer.Count();
    of(modules_.self_attention) += block.attention.Count(block.qkv.All());
    of(modules_.self_attention) += block.output_layer.Count();
  }
  of(modules_.feed_forward) += first_.Count();
  of(modules_.feed_forward) += second_.Count();
}

}  // namespace neuropulse
