#include "neuropulse/detect.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <utility>

#include "base/fail.h"
#include "io/toml.h"

namespace neuropulse {
namespace {

constexpr std::array<std::pair<std::string_view, double Hardware::*>, 4> kConstants = {
    {{"add_pj", &Hardware::add_pj},
     {"mac_pj", &Hardware::mac_pj},
     {"active_update_pj", &Hardware::active_update_pj},
     {"idle_update_pj", &Hardware::idle_update_pj}}};

Hardware ReadHardware(const std::string& path) {
  constexpr double kMostPicojoules = 1e9;
  const TomlText file = ReadTomlText(path);
  const toml::table table = ParseToml(file.text, file.name);
  Hardware hardware{.name = std::filesystem::path(path).stem()};
  for (const auto& [key, node] : table) {
    const std::string where = fmt::format("{}:{}", file.name, key.source().begin.line);
    if (key == "name" || key == "leaves_out") {
      if (!node.is_string()) Fail("{}: {} must be text in quotes", where, key.str());
      (key == "name" ? hardware.name : hardware.leaves_out) = node.value_or(std::string());
      continue;
    }
    const auto* constant =
        std::ranges::find(kConstants, key.str(), [](const auto& c) { return c.first; });
    if (constant == kConstants.end()) {
      Fail(
          "{}: there is no key '{}'; the keys are name, add_pj, mac_pj, active_update_pj, "
          "idle_update_pj and leaves_out",
          where, key.str());
    }
    const double value = node.is_number() ? node.value_or(-1.0) : -1;
    hardware.*constant->second = value;
    if (value >= 0 && value <= kMostPicojoules) continue;
    Fail("{}: {} must be a number from 0 to {:g}", where, key.str(), kMostPicojoules);
  }
  for (const auto& [key, member] : kConstants) {
    if (!table.contains(key)) Fail("{}: {} is missing; give 0 to leave it out", file.name, key);
  }
  return hardware;
}

}  // namespace

// docs/energy.md gives the sources. In plain arithmetic, a neuron's update is two products: the
// leak of its voltage, and the decay of its threshold.
std::vector<Hardware> KnownHardware() {
  constexpr double kInt8Mac = 0.23;
  constexpr double kFloatMac = 4.6;
  return {{"45nm-int8", 0.03, kInt8Mac, 2 * kInt8Mac, 2 * kInt8Mac,
           "memory traffic, and that voltages have 16 bits and a few sums are floats"},
          {"45nm-fp32", 0.9, kFloatMac, 2 * kFloatMac, 2 * kFloatMac, "memory traffic"},
          {"loihi1", 23.6, kInt8Mac, 81, 52,
           "the chip's 29 mW at rest, and spike routing. Products are priced as in 45nm-int8"},
          {"odin", 12.7, kInt8Mac, 0, 0,
           "that the network is larger than the chip. Products are priced as in 45nm-int8"}};
}

Hardware LoadHardware(const std::string& name_or_path) {
  std::vector<std::string> names;
  for (const Hardware& known : KnownHardware()) {
    if (known.name == name_or_path) return known;
    names.push_back(known.name);
  }
  if (std::error_code ignored; !std::filesystem::exists(name_or_path, ignored)) {
    Fail("'{}' is neither a file nor one of {}", name_or_path, fmt::join(names, ", "));
  }
  return ReadHardware(name_or_path);
}

double Joules(const Operations& operations, const Hardware& hardware) {
  return 1e-12 *
         (operations.effective_acs * hardware.add_pj + operations.effective_macs * hardware.mac_pj +
          operations.spikes * hardware.active_update_pj +
          (operations.neuron_updates - operations.spikes) * hardware.idle_update_pj);
}

}  // namespace neuropulse
