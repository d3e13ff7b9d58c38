// The work that the integer engine counts, and estimates of its energy. See docs/energy.md.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace neuropulse {

// The last three are NeuroBench's Effective_ACs, Effective_MACs and Dense.
struct Operations {
  double spikes = 0;
  double neuron_updates = 0;
  double effective_acs = 0;   // Additions of a weight that is not zero, caused by a spike.
  double effective_macs = 0;  // Products of two values, of which neither is zero.
  double dense = 0;           // The additions and products if nothing were zero.

  Operations& operator+=(const Operations& other);
  Operations operator/(double divisor) const;
  bool operator==(const Operations&) const = default;
};

// Totals over the records of a run.
struct Workload {
  struct Module {
    std::string name;
    Operations operations;
  };
  struct EarlyExit {
    size_t steps = 0;  // That ran before it.
    size_t records = 0;
  };

  size_t records = 0;
  std::vector<Module> modules;
  std::vector<EarlyExit> exits;

  Operations PerRecord() const;
  // `other` is of the same model. An empty workload takes any.
  Workload& operator+=(const Workload& other);
};

// Picojoules for each kind of event.
struct Hardware {
  std::string name;
  double add_pj = 0;
  double mac_pj = 0;
  double active_update_pj = 0;  // Of a neuron that spikes, with the spike.
  double idle_update_pj = 0;
  std::string leaves_out;  // Besides what every estimate does.
};

std::vector<Hardware> KnownHardware();

// One of those by its name, or else a TOML file. Throws Error.
Hardware LoadHardware(const std::string& name_or_path);

// An estimate by Eq. 18: counted events times constants. Nothing is measured.
double Joules(const Operations& operations, const Hardware& hardware);

struct EnergyOptions {
  std::vector<Hardware> hardware = KnownHardware();
  double records_per_second = 2381;  // For watts. This is the paper's.
};

}  // namespace neuropulse
