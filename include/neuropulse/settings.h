#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace neuropulse {

// The range of a false-alarm budget, as a share of benign records.
inline constexpr double kLowestBudget = 1e-6;
inline constexpr double kHighestBudget = 0.5;

// The defaults are the `edge` preset. docs/settings.md explains each field.
struct Settings {
  struct Encoder {
    size_t neurons = 8;
    size_t intervals = 64;
    size_t steps = 8;
    bool poisson = false;
    bool fixed_populations = false;
    bool operator==(const Encoder&) const = default;
  } encoder;

  struct Spiking {
    std::vector<size_t> layers = {128, 128};
    bool recurrent = true;
    double dt_ms = 5;
    double tau_ms = 20;
    double beta = 0.1;
    double alpha = 0.9;
    double surrogate_alpha = 5;
    bool operator==(const Spiking&) const = default;
  } spiking;

  struct Attention {
    size_t population = 16;
    size_t width = 16;
    size_t heads = 2;
    size_t feed_forward = 32;
    size_t top_k = 0;   // 0 is floor(sqrt(tokens)).
    size_t window = 0;  // In multiples of k. 0 is all tokens.
    bool bypass = true;
    bool operator==(const Attention&) const = default;
  } attention;

  struct Exits {
    double disagreement = 0.0005;  // 0 is no early exit.
    bool operator==(const Exits&) const = default;
  } exits;

  struct Ablation {
    bool no_rcca = false;
    bool no_self_attention = false;
    bool dense_attention = false;
    bool fixed_threshold = false;
    bool snn_only = false;
    bool operator==(const Ablation&) const = default;
  } ablation;

  struct Training {
    size_t rounds = 15;
    size_t round_records = 131'072;
    size_t patience = 4;
    size_t batch = 128;
    double learning_rate = 3e-3;
    double weight_decay = 0.3;
    double clip = 1;
    double balance = 0.5;
    double dropout = 0.1;
    double validation = 0.1;
    double rate_target = 0.1;
    double rate_penalty = 5;
    bool operator==(const Training&) const = default;
  } training;

  struct Learning {
    size_t memory_bytes = 1'000'000;
    size_t steps = 150;
    size_t batch = 96;
    double learning_rate = 4e-3;
    double gamma = 0.95;
    double protection = 0.8;
    bool operator==(const Learning&) const = default;
  } learning;

  struct Alerts {
    double false_alarms = 0.01;
    size_t prototypes = 128;
    bool operator==(const Alerts&) const = default;
  } alerts;

  bool operator==(const Settings&) const = default;
};

// "edge" or "paper". Throws Error for another name.
Settings Preset(std::string_view name);

// The same, with the training, the budget and the lessons that suit traffic.
Settings TrafficPreset(std::string_view name);
// The same again, for the smaller network that judges relations.
Settings RelationPreset(std::string_view name);

// `base` with the keys of a TOML file applied. Throws Error for an unknown key or a bad value.
Settings LoadSettings(const std::string& path, const Settings& base = {});

// The same from TOML `text`, which `source` names in errors.
Settings ParseSettings(std::string_view text, std::string_view source, Settings base = {});

// Every key, in the form that LoadSettings reads.
std::string ToToml(const Settings& settings);

}  // namespace neuropulse
