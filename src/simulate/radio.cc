#include "simulate/radio.h"

#include <algorithm>
#include <cmath>

namespace neuropulse::ran {
namespace {

constexpr int kHighestMcs = 28;
constexpr double kDataSymbolsInBlock = 12 * 11;  // Subcarriers x symbols, less the overhead.
constexpr double kTargetErrorRate = 0.1;
constexpr double kMaxQueuedBits = 8 * 6e6;

// The SINR at which an MCS loses a tenth of its blocks: a straight-line stand-in for link curves.
double NeededDb(int mcs) { return -5 + mcs * 25.0 / kHighestMcs; }

// Shannon's bound, less a fifth.
double BitsPerSymbol(int mcs) { return 0.8 * std::log2(1 + std::pow(10, NeededDb(mcs) / 10)); }

double ErrorRate(int mcs, double sinr_db) {
  return 1 / (1 + (1 / kTargetErrorRate - 1) * std::exp(0.8 * (sinr_db - NeededDb(mcs))));
}

}  // namespace

double AddDb(double a, double b) {
  return 10 * std::log10(std::pow(10, a / 10) + std::pow(10, b / 10));
}

int Cqi(double sinr_db) { return std::clamp(static_cast<int>((sinr_db + 8.5) / 1.9), 0, 15); }

int Arrivals(double mean, Random& random) {
  if (mean > 30) return static_cast<int>(std::max(0.0, random.Normal(mean + 0.5, std::sqrt(mean))));
  int count = 0;
  double time = random.Exponential(1);
  for (; time < mean; ++count) time += random.Exponential(1);
  return count;
}

void Link::Offer(double bits, double packets, double measured_db) {
  queued_bits_ = std::min(queued_bits_ + bits, kMaxQueuedBits);
  packets_ = packets;
  mcs_ = kHighestMcs;
  while (mcs_ > 0 && NeededDb(mcs_) > measured_db - margin_db_) --mcs_;
}

double Link::Capacity() const {
  return slots_ * kResourceBlocks * kDataSymbolsInBlock * BitsPerSymbol(mcs_);
}

double Link::Demand() const { return 1.2 * queued_bits_ / Capacity(); }  // With retransmissions.

LinkReport Link::Send(double share, double sinr_db, double hit_share, double hit_db,
                      Random& random) {
  LinkReport report{.mcs = mcs_};
  if (queued_bits_ <= 0) return report;
  // Small packets take a block each, and large transfers fill whole slots.
  const double blocks = std::ceil(std::min(slots_, std::max(packets_, share * slots_)));
  const double error_rate =
      (1 - hit_share) * ErrorRate(mcs_, sinr_db) + hit_share * ErrorRate(mcs_, hit_db);
  report.blocks_failed = std::min(Arrivals(blocks * error_rate, random), static_cast<int>(blocks));
  report.blocks_ok = static_cast<int>(blocks) - report.blocks_failed;
  report.bitrate = std::min(queued_bits_, share * Capacity() * report.blocks_ok / blocks);
  queued_bits_ -= report.bitrate;
  report.buffer_bytes = queued_bits_ / 8;
  const double excess = report.blocks_failed / blocks - kTargetErrorRate;
  margin_db_ = std::clamp(margin_db_ + 4 * excess, -1.0, 6.0);
  return report;
}

}  // namespace neuropulse::ran
