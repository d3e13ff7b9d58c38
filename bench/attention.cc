// Times the engine's attention alone, for the paper preset with another number of tokens, on
// Gaussian queries, keys and values. Usage: attention_bench TOKENS SECONDS. It prints JSON.
#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <string>
#include <vector>

#include "base/random.h"
#include "snn/inference/integer_attention.h"
#include "snn/model/settings.h"

namespace neuropulse {
namespace {

// Other work on the machine only ever slows a run, so the quickest is the truest.
double QuickestRun(const Settings& settings, const ConstMatrix& qkv, double seconds) {
  using Clock = std::chrono::steady_clock;
  IntegerAttention attention(settings, settings.attention.heads);
  TokenBuffer out(settings.attention.width, qkv.cols);
  const auto end = Clock::now() + std::chrono::duration<double>(seconds);
  double quickest = INFINITY;
  for (int run = 0; run < 3 || Clock::now() < end; ++run) {
    const Matrix zeros = out.Zeros();
    const Clock::time_point start = Clock::now();
    attention.Run(qkv, zeros);
    quickest = std::min(quickest, std::chrono::duration<double>(Clock::now() - start).count());
  }
  return quickest;
}

std::vector<float> WeightsOf(const Settings& settings, const ConstMatrix& qkv) {
  std::vector<float> weights(settings.attention.heads * qkv.cols * qkv.cols);
  TokenBuffer out(settings.attention.width, qkv.cols);
  IntegerAttention(settings, settings.attention.heads).Run(qkv, out.Zeros(), weights);
  return weights;
}

// The share of the keys of exact top-k that the windows chose too.
double Recall(const std::vector<float>& windowed, const std::vector<float>& exact) {
  double wanted = 0;
  double found = 0;
  for (size_t i = 0; i < exact.size(); ++i) {
    wanted += exact[i] > 0 ? 1 : 0;
    found += exact[i] > 0 && windowed[i] > 0 ? 1 : 0;
  }
  return found / wanted;
}

void Measure(size_t tokens, double seconds) {
  const Settings windowed =
      ParseSettings(fmt::format("spiking.layers = [{}]", tokens), "TOKENS", Preset("paper"));
  const Settings exact = ParseSettings("attention.window = 0", "exact", windowed);
  const Settings dense = ParseSettings("ablation.dense_attention = true", "dense", windowed);
  TokenBuffer buffer(3 * windowed.attention.width, tokens);
  const Matrix qkv = buffer.All();
  Random random(1);
  for (size_t row = 0; row < qkv.rows; ++row) {
    for (float& value : qkv[row]) value = static_cast<float>(random.Normal(0, 1));
  }
  fmt::print(
      R"({{"tokens": {}, "k": {}, "window": {}, "recall": {}, "windowed": {}, "exact": {}, "dense": {}}})"
      "\n",
      tokens, KeysPerQuery(windowed), WindowSize(windowed),
      Recall(WeightsOf(windowed, qkv), WeightsOf(exact, qkv)), QuickestRun(windowed, qkv, seconds),
      QuickestRun(exact, qkv, seconds), QuickestRun(dense, qkv, seconds));
}

}  // namespace
}  // namespace neuropulse

int main(int argc, char** argv) {
  try {
    if (argc != 3) throw std::invalid_argument("usage: attention_bench TOKENS SECONDS");
    neuropulse::Measure(std::stoul(argv[1]), std::stod(argv[2]));
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
