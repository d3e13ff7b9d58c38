// One cell and its UEs, a second at a time.
#pragma once

#include <complex>
#include <cstdint>
#include <string_view>
#include <vector>

#include "base/random.h"
#include "simulate/radio.h"
#include "simulate/ran_episode.h"

namespace neuropulse::ran {

struct UeReport {
  int rnti = 0;
  int cqi = 0;
  double pusch_snr_db = 0;
  double pucch_snr_db = 0;
  double ta_ns = 0;
  LinkReport down;
  LinkReport up;
  std::string_view label;
};

struct CellReport {
  int msg3_ok = 0;
  int msg3_failed = 0;
  int failed_pdcch_allocations = 0;
  std::vector<UeReport> ues;
};

class Cell {
 public:
  explicit Cell(uint64_t seed);

  CellReport Step();

 private:
  using Point = std::complex<double>;  // Metres from the base station.
  enum class Service : uint8_t { kEmbb, kUrllc, kMmtc };

  struct Ue {
    int rnti = 0;
    Service service = Service::kEmbb;
    Point position;
    Point velocity;
    double shadow_db = 0;
    bool busy = false;  // In a burst of traffic.
    bool sender = false;
    Link down{1400};  // Seven of ten slots.
    Link up{600};
    double down_db = 0;  // SINR without the episode's noise.
    double up_db = 0;
  };

  Ue NewUe();
  void StartEpisode();
  void Move(Ue& ue);
  UeReport Offer(Ue& ue);
  double DownlinkLossDb(const Ue& ue, double duty) const;
  double UplinkLossDb(double duty) const;
  void CountAccesses(int arrivals, CellReport& report);

  Random random_;
  Episode episode_;
  Point noise_source_;
  double usual_accesses_;
  int next_rnti_ = 0;
  std::vector<Ue> ues_;
};

}  // namespace neuropulse::ran
