#include "snn/model/settings.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "base/fail.h"
#include "io/toml.h"

namespace neuropulse {
namespace {

constexpr size_t kMaxLayers = 8;
constexpr size_t kMaxFloatsForOneRecord = size_t{1} << 26;

struct Key {
  std::string_view table;
  std::string_view name;
  double low = 0;
  double high = 1;
};

// The one list of keys, for reading, writing and checking.
template <typename S, typename Visitor>
void ForEachKey(S& s, const Visitor& visit) {
  visit(Key{"encoder", "neurons", 2, 64}, s.encoder.neurons);
  visit(Key{"encoder", "intervals", 0, 128}, s.encoder.intervals);
  visit(Key{"encoder", "steps", 1, 256}, s.encoder.steps);
  visit(Key{"encoder", "poisson"}, s.encoder.poisson);
  visit(Key{"encoder", "fixed_populations"}, s.encoder.fixed_populations);
  visit(Key{"spiking", "layers", 1, 4096}, s.spiking.layers);
  visit(Key{"spiking", "recurrent"}, s.spiking.recurrent);
  visit(Key{"spiking", "dt_ms", 0.001, 1000}, s.spiking.dt_ms);
  visit(Key{"spiking", "tau_ms", 0.001, 100000}, s.spiking.tau_ms);
  visit(Key{"spiking", "beta", 0, 100}, s.spiking.beta);
  visit(Key{"spiking", "alpha", 0, 1}, s.spiking.alpha);
  visit(Key{"spiking", "surrogate_alpha", 0.01, 100}, s.spiking.surrogate_alpha);
  visit(Key{"attention", "population", 1, 4096}, s.attention.population);
  visit(Key{"attention", "width", 2, 1024}, s.attention.width);
  visit(Key{"attention", "heads", 1, 64}, s.attention.heads);
  visit(Key{"attention", "feed_forward", 1, 4096}, s.attention.feed_forward);
  visit(Key{"attention", "top_k", 0, 4096}, s.attention.top_k);
  visit(Key{"attention", "window", 0, 4096}, s.attention.window);
  visit(Key{"attention", "bypass"}, s.attention.bypass);
  visit(Key{"exits", "disagreement", 0, 0.1}, s.exits.disagreement);
  visit(Key{"ablation", "no_rcca"}, s.ablation.no_rcca);
  visit(Key{"ablation", "no_self_attention"}, s.ablation.no_self_attention);
  visit(Key{"ablation", "dense_attention"}, s.ablation.dense_attention);
  visit(Key{"ablation", "fixed_threshold"}, s.ablation.fixed_threshold);
  visit(Key{"ablation", "snn_only"}, s.ablation.snn_only);
  visit(Key{"training", "rounds", 1, 10000}, s.training.rounds);
  visit(Key{"training", "round_records", 1, 100'000'000}, s.training.round_records);
  visit(Key{"training", "patience", 1, 10000}, s.training.patience);
  visit(Key{"training", "batch", 1, 8192}, s.training.batch);
  visit(Key{"training", "learning_rate", 1e-7, 1}, s.training.learning_rate);
  visit(Key{"training", "weight_decay", 0, 1}, s.training.weight_decay);
  visit(Key{"training", "clip", 0.001, 1000}, s.training.clip);
  visit(Key{"training", "balance", 0, 1}, s.training.balance);
  visit(Key{"training", "dropout", 0, 0.5}, s.training.dropout);
  visit(Key{"training", "validation", 0.01, 0.5}, s.training.validation);
  visit(Key{"training", "rate_target", 0, 1}, s.training.rate_target);
  visit(Key{"training", "rate_penalty", 0, 1000}, s.training.rate_penalty);
  visit(Key{"learning", "memory_bytes", 0, 100'000'000}, s.learning.memory_bytes);
  visit(Key{"learning", "steps", 1, 100'000}, s.learning.steps);
  visit(Key{"learning", "batch", 2, 8192}, s.learning.batch);
  visit(Key{"learning", "learning_rate", 1e-7, 1}, s.learning.learning_rate);
  visit(Key{"learning", "gamma", 0, 0.999}, s.learning.gamma);
  visit(Key{"learning", "protection", 0, 1}, s.learning.protection);
  visit(Key{"alerts", "false_alarms", kLowestBudget, kHighestBudget}, s.alerts.false_alarms);
  visit(Key{"alerts", "prototypes", 1, 512}, s.alerts.prototypes);
}

template <typename T>
bool InRange(const Key& key, const T& value) {
  if constexpr (std::is_arithmetic_v<T>) {
    return static_cast<double>(value) >= key.low && static_cast<double>(value) <= key.high;
  } else {
    return !value.empty() && value.size() <= kMaxLayers &&
           std::ranges::all_of(value, [&](size_t item) { return InRange(key, item); });
  }
}

template <typename T>
[[noreturn]] void Reject(std::string_view where, const Key& key, const T& /*value*/) {
  std::string kind = fmt::format("a list of 1 to {} whole numbers", kMaxLayers);
  if (std::is_same_v<T, size_t>) kind = "a whole number";
  if (std::is_same_v<T, double>) kind = "a number";
  kind += fmt::format(" from {} to {}", key.low, key.high);
  if (std::is_same_v<T, bool>) kind = "true or false";
  Fail("{}: {}.{} must be {}", where, key.table, key.name, kind);
}

// Returns false if the node has another type.
template <typename T>
bool Read(const toml::node& node, T& value) {
  if constexpr (std::is_arithmetic_v<T>) {
    if (std::is_integral_v<T> && node.is_floating_point()) return false;
    const std::optional<T> read = node.value<T>();
    value = read.value_or(value);
    return read && node.is_boolean() == std::is_same_v<T, bool>;
  } else {
    const toml::array* items = node.as_array();
    value.clear();
    return items && std::all_of(items->begin(), items->end(), [&](const toml::node& item) {
             return Read(item, value.emplace_back());
           });
  }
}

void Apply(const toml::key& table, const toml::key& name, const toml::node& node,
           std::string_view source, Settings& settings) {
  const std::string where = fmt::format("{}:{}", source, name.source().begin.line);
  std::vector<std::string_view> known;
  ForEachKey(settings, [&](const Key& key, auto& value) {
    if (key.table != table.str()) return;
    known.push_back(key.name);
    if (key.name == name.str() && !(Read(node, value) && InRange(key, value))) {
      Reject(where, key, value);
    }
  });
  if (std::ranges::find(known, name.str()) == known.end()) {
    Fail("{}: [{}] has no key '{}'; its keys are {}", where, table.str(), name.str(),
         fmt::join(known, ", "));
  }
}

}  // namespace

size_t TokenCount(const Settings& settings) {
  return settings.ablation.snn_only
             ? 1
             : settings.spiking.layers.back() / settings.attention.population;
}

bool HasBypass(const Settings& settings) {
  return settings.attention.bypass && !settings.ablation.snn_only;
}

size_t KeysPerQuery(const Settings& settings) {
  const size_t tokens = TokenCount(settings);
  if (settings.ablation.dense_attention) return tokens;
  return settings.attention.top_k > 0 ? settings.attention.top_k
                                      : static_cast<size_t>(std::sqrt(static_cast<double>(tokens)));
}

size_t WindowSize(const Settings& settings) {
  const size_t size = settings.attention.window * KeysPerQuery(settings);
  return size == 0 ? TokenCount(settings) : std::min(size, TokenCount(settings));
}

void CheckSettings(const Settings& settings, std::string_view source) {
  ForEachKey(settings, [&](const Key& key, const auto& value) {
    if (!InRange(key, value)) Reject(source, key, value);
  });
  if (settings.encoder.fixed_populations && settings.encoder.intervals > 0)
    Fail("{}: encoder.fixed_populations needs encoder.intervals = 0", source);
  if (settings.ablation.snn_only) return;
  const Settings::Attention& attention = settings.attention;
  if (settings.spiking.layers.back() % attention.population != 0) {
    Fail("{}: attention.population ({}) must divide the size of the last spiking layer ({})",
         source, attention.population, settings.spiking.layers.back());
  }
  if (attention.width % attention.heads != 0) {
    Fail("{}: attention.heads ({}) must divide attention.width ({})", source, attention.heads,
         attention.width);
  }
  const size_t tokens = TokenCount(settings);
  if (attention.top_k > tokens) {
    Fail("{}: attention.top_k ({}) is more than the {} tokens", source, attention.top_k, tokens);
  }
  if (attention.heads * tokens * KeysPerQuery(settings) > kMaxFloatsForOneRecord) {
    Fail("{}: heads x tokens x k is over the limit of {}", source, kMaxFloatsForOneRecord);
  }
}

Settings ParseSettings(std::string_view text, std::string_view source, Settings base) {
  const toml::table root = ParseToml(text, source);
  std::vector<std::string_view> tables;
  ForEachKey(base, [&](const Key& key, const auto& /*value*/) {
    if (tables.empty() || tables.back() != key.table) tables.push_back(key.table);
  });
  for (const auto& [table, keys] : root) {
    if (!keys.is_table() || std::ranges::find(tables, table.str()) == tables.end()) {
      Fail("{}:{}: '{}' is not one of the tables [{}]", source, table.source().begin.line,
           table.str(), fmt::join(tables, "], ["));
    }
    for (const auto& [name, node] : *keys.as_table()) Apply(table, name, node, source, base);
  }
  CheckSettings(base, source);
  return base;
}

Settings LoadSettings(const std::string& path, const Settings& base) {
  const TomlText file = ReadTomlText(path);
  return ParseSettings(file.text, file.name, base);
}

Settings Preset(std::string_view name) {
  Settings settings;
  if (name == "paper") {
    settings.encoder = {.intervals = 0, .steps = 16, .poisson = true, .fixed_populations = true};
    settings.spiking.layers = {1144, 256};
    settings.attention = {.population = 1,
                          .width = 64,
                          .heads = 4,
                          .feed_forward = 256,
                          .window = 4,
                          .bypass = false};
    settings.exits.disagreement = 0;
    settings.training.round_records = 16'384;
    settings.training.batch = 32;
    settings.training.learning_rate = 1e-3;
    settings.training.weight_decay = 0.01;
    settings.learning.learning_rate = 1e-3;
  } else if (name != "edge") {
    Fail("there is no preset '{}'; choose edge or paper", name);
  }
  return settings;
}

std::string ToToml(const Settings& settings) {
  std::string text;
  std::string_view table;
  ForEachKey(settings, [&](const Key& key, const auto& value) {
    if (key.table != table) text += fmt::format("{}[{}]\n", text.empty() ? "" : "\n", key.table);
    table = key.table;
    text += fmt::format("{} = {}\n", key.name, value);
  });
  return text;
}

}  // namespace neuropulse
