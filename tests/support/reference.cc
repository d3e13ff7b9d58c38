#include "support/reference.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "snn/model/hash_windows.h"

namespace neuropulse {
namespace {

using Vector = Reference::Vector;
using Rows = Reference::Rows;

void Add(Vector& sum, const Vector& term, double scale = 1) {
  for (size_t i = 0; i < sum.size(); ++i) sum[i] += scale * term[i];
}

Vector Times(const Vector& x, const Rows& matrix) {
  Vector y(matrix[0].size());
  for (size_t i = 0; i < x.size(); ++i) Add(y, matrix[i], x[i]);
  return y;
}

double Mean(const Vector& x) {
  return std::reduce(x.begin(), x.end()) / static_cast<double>(x.size());
}

Vector MeanRow(const Rows& rows) {
  return Times(Vector(rows.size(), 1 / static_cast<double>(rows.size())), rows);
}

// The tokens by the hash of their columns from `first` on. The Gray code of a hash is its signs.
std::vector<size_t> ByHash(const Rows& qkv, size_t first, ConstMatrix directions) {
  const auto hash = [&](size_t token) {
    size_t signs = 0;
    for (size_t bit = 0; bit < directions.rows; ++bit) {
      const double along = std::inner_product(directions[bit].begin(), directions[bit].end(),
                                              &qkv[token][first], 0.0);
      signs = 2 * signs + (along > 0 ? 1 : 0);
    }
    size_t value = 0;
    while ((value ^ (value / 2)) != signs) ++value;
    return value;
  };
  std::vector<size_t> hashes;
  for (size_t token = 0; token < qkv.size(); ++token) hashes.push_back(hash(token));
  std::vector<size_t> order(qkv.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](size_t token) { return hashes[token]; });
  return order;
}

// For each query, the keys that it may choose from.
std::vector<std::vector<size_t>> Candidates(const Rows& qkv, size_t first, size_t window,
                                            ConstMatrix directions) {
  std::vector<size_t> all(qkv.size());
  std::iota(all.begin(), all.end(), 0);
  std::vector<std::vector<size_t>> candidates(all.size(), all);
  if (window == 0 || window >= all.size()) return candidates;
  const std::vector<size_t> queries = ByHash(qkv, first, directions);
  const std::vector<size_t> keys = ByHash(qkv, qkv[0].size() / 3 + first, directions);
  for (const size_t rank : all) {
    const size_t* start = &keys[std::min(rank / window * window, all.size() - window)];
    candidates[queries[rank]].assign(start, start + window);
  }
  return candidates;
}

}  // namespace

Reference::Reference(const ModelData& model, std::span<const Code> codes)
    : settings_(model.settings), input_(settings_.encoder.steps, Vector(model.encoder.neurons())) {
  const Network network = model.MakeNetwork();
  for (const Tensor& tensor : network.layout().tensors()) {
    for (size_t row = 0; row < tensor.rows; ++row) {
      const std::span<const float> values = tensor.In(model.weights)[row];
      weights_[tensor.name].emplace_back(values.begin(), values.end());
    }
  }
  InputSpikes spikes(codes.size(), input_.size());
  model.encoder.Fire(codes, 0, spikes);
  for (size_t t = 0; t < input_.size(); ++t) {
    spikes.bits.ForEach(t, [&](size_t i) { input_[t][spikes.neurons[i]] = 1; });
  }
}

double Reference::Held(double value) {
  if (next_held_ == held_.size()) held_.push_back(value);
  return held_[next_held_++];
}

Rows Reference::SpikingLayer(const std::string& name, const Rows& input) {
  const Settings::Spiking& s = settings_.spiking;
  const Vector& bias = weights_.at(name + ".bias")[0];
  const auto soft = [&](double margin) {
    return std::atan(s.surrogate_alpha * margin) / std::numbers::pi;
  };
  Vector voltage(bias.size());
  Vector threshold(bias.size(), 1);
  Rows spikes;
  for (const Vector& step : input) {
    Vector current = Times(step, weights_.at(name + ".input"));
    Add(current, bias);
    if (s.recurrent && !spikes.empty())
      Add(current, Times(spikes.back(), weights_.at(name + ".recurrent")));
    Vector& out = spikes.emplace_back();
    for (size_t i = 0; i < bias.size(); ++i) {
      voltage[i] = std::exp(-s.dt_ms / s.tau_ms) * voltage[i] + current[i];
      const double margin = voltage[i] - threshold[i];
      const double first_margin = Held(margin);
      const double fired = first_margin > 0 ? 1 : 0;
      out.push_back(fired + (soft(margin) - soft(first_margin)));
      voltage[i] *= 1 - fired;
      if (settings_.ablation.fixed_threshold) continue;
      threshold[i] = 1 + s.beta * fired + (1 - s.alpha) * (threshold[i] - 1);
    }
  }
  const double excess = std::max(0.0, Mean(MeanRow(spikes)) - settings_.training.rate_target);
  penalty_ += settings_.training.rate_penalty * excess * excess;
  return spikes;
}

Rows Reference::Attend(const Rows& qkv, size_t heads) {
  const size_t tokens = qkv.size();
  const size_t width = qkv[0].size() / 3;
  const size_t size = width / heads;
  size_t k = settings_.attention.top_k;
  if (k == 0) k = static_cast<size_t>(std::sqrt(tokens));
  if (settings_.ablation.dense_attention) k = tokens;
  Rows out(tokens, Vector(width));
  for (size_t first = 0; first < width; first += size) {
    const auto candidates = Candidates(qkv, first, k * settings_.attention.window,
                                       HashWindows(settings_, size).directions());
    for (size_t query = 0; query < tokens; ++query) {
      Vector scores;
      for (const Vector& key : qkv) {
        const double* q = &qkv[query][first];
        scores.push_back(std::inner_product(q, q + size, &key[width + first], 0.0) /
                         std::sqrt(size));
      }
      std::vector<size_t> order = candidates[query];
      std::ranges::stable_sort(order, std::greater(), [&](size_t key) { return scores[key]; });
      order.resize(k);
      double total = 0;
      for (size_t& key : order) {
        key = static_cast<size_t>(Held(static_cast<double>(key)));
        total += std::exp(scores[key]);
      }
      for (const size_t key : order) {
        for (size_t i = first; i < first + size; ++i) {
          out[query][i] += std::exp(scores[key]) / total * qkv[key][2 * width + i];
        }
      }
    }
  }
  return out;
}

Vector Reference::Norm(const std::string& name, Vector x) const {
  Add(x, Vector(x.size(), Mean(x)), -1);
  const double variance =
      std::inner_product(x.begin(), x.end(), x.begin(), 0.0) / static_cast<double>(x.size());
  const Vector& gain = weights_.at(name + ".norm.gain")[0];
  for (size_t i = 0; i < x.size(); ++i) x[i] *= gain[i] / std::sqrt(variance + 1e-5);
  Add(x, weights_.at(name + ".norm.shift")[0]);
  return x;
}

Vector Reference::Linear(const std::string& name, const Vector& x) const {
  Vector y = Times(x, weights_.at(name + ".weight"));
  if (weights_.contains(name + ".bias")) Add(y, weights_.at(name + ".bias")[0]);
  return y;
}

Vector Reference::Transformer(const Vector& rates) {
  const Rows& projection = weights_.at("rcca.weight");
  const size_t population = settings_.attention.population;
  Rows qkv(rates.size() / population, Vector(projection[0].size()));
  for (size_t i = 0; i < rates.size(); ++i) Add(qkv[i / population], projection[i], rates[i]);
  Rows tokens;
  const auto width = static_cast<std::ptrdiff_t>(settings_.attention.width);
  for (const Vector& row : qkv) tokens.emplace_back(row.end() - width, row.end());
  if (!settings_.ablation.no_rcca) {
    const Rows attended = Attend(qkv, 1);
    for (size_t i = 0; i < tokens.size(); ++i) Add(tokens[i], attended[i]);
  }
  if (!settings_.ablation.no_self_attention) {
    for (size_t i = 0; i < tokens.size(); ++i)
      qkv[i] = Linear("attention.qkv", Norm("attention", tokens[i]));
    const Rows heads = Attend(qkv, settings_.attention.heads);
    for (size_t i = 0; i < tokens.size(); ++i) Add(tokens[i], Linear("attention.output", heads[i]));
  }
  for (Vector& token : tokens) {
    Vector hidden = Linear("ffn.first", Norm("ffn", token));
    for (double& x : hidden) x *= std::erfc(-x / std::numbers::sqrt2) / 2;
    Add(token, Linear("ffn.second", hidden));
  }
  return MeanRow(tokens);
}

Vector Reference::Logits() {
  next_held_ = 0;
  penalty_ = 0;
  Rows spikes = input_;
  for (size_t layer = 0; layer < settings_.spiking.layers.size(); ++layer) {
    spikes = SpikingLayer("spiking." + std::to_string(layer), spikes);
  }
  const Vector rates = MeanRow(spikes);
  if (settings_.ablation.snn_only) return Linear("head", Norm("head", rates));
  Vector logits = Linear("head", Norm("head", Transformer(rates)));
  if (settings_.attention.bypass) Add(logits, Linear("bypass", rates));
  return logits;
}

}  // namespace neuropulse
