// One direction of a 5G link: from SINR to CQI, to MCS, to block errors and bits.
#pragma once

#include "base/random.h"

namespace neuropulse::ran {

inline constexpr double kResourceBlocks = 51;  // 20 MHz at a spacing of 30 kHz.

// Adds two powers that are given in dB.
double AddDb(double a, double b);

int Cqi(double sinr_db);

// What a link did in one second.
struct LinkReport {
  int mcs = 0;
  double bitrate = 0;  // bit/s
  int blocks_ok = 0;
  int blocks_failed = 0;
  double buffer_bytes = 0;
};

class Link {
 public:
  // `slots` in a second go in this direction.
  explicit Link(double slots) : slots_(slots) {}

  // Queues traffic, and picks the MCS from the SINR that was measured.
  void Offer(double bits, double packets, double measured_db);

  // The share of the cell's resources that would empty the queue.
  double Demand() const;

  // Sends on that `share` of the cell, at the SINR that the blocks really meet. A pulsed jammer
  // hits only `hit_share` of them, which meet `hit_db`.
  LinkReport Send(double share, double sinr_db, double hit_share, double hit_db, Random& random);

 private:
  double Capacity() const;  // bit/s, with the whole cell

  double slots_;
  double queued_bits_ = 0;
  double packets_ = 0;
  double margin_db_ = 0;  // Outer-loop link adaptation.
  int mcs_ = 0;
};

// A Poisson count.
int Arrivals(double mean, Random& random);

}  // namespace neuropulse::ran
