#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "io/output_file.h"
#include "neuropulse/incidents.h"

namespace neuropulse {

struct RanOptions {
  size_t rows = 50'000;
  uint64_t seed = 1;
};

// Writes and commits a CSV table of labelled, simulated 5G RAN telemetry. See docs/simulation.md.
void SimulateRan(const RanOptions& options, OutputFile& file);

enum class TrafficFormat : uint8_t {
  kCapture,
  kZeekLog,  // conn.log, with labels and without names.
  kJson,     // What `flows --events` prints, with labels.
};

struct TrafficOptions {
  TrafficFormat format = TrafficFormat::kCapture;
  size_t sites = 1;  // Networks, one after another. The first has one attack of each class.
  bool with_attacks = true;
  size_t spoofed =
      0;  // If not 0, the first site has only a flood from this many sources, and a scan.
  Input background = {};  // Harmless traffic that stands in for each site's own.
  uint64_t seed = 1;
};

struct SimulatedAttack {
  std::string class_name;
  std::string kind;
  Party suspect = {};
  Party target = {};
  Microseconds start{};
  size_t flows = 0;
};

// Writes and commits simulated traffic, and returns the attacks in it.
std::vector<SimulatedAttack> SimulateTraffic(const TrafficOptions& options, OutputFile& file);

struct HostOptions {
  size_t sites = 1;  // Networks, one after another. The first lasts a day, and shows all names.
  bool with_attacks = true;
  std::string names = {};  // A folder of lists to draw names and addresses from.
  uint64_t seed = 1;
};

// The same for hours and days of implants and their harmless look-alikes, as labelled JSON.
std::vector<SimulatedAttack> SimulateHosts(const HostOptions& options, OutputFile& file);

}  // namespace neuropulse
