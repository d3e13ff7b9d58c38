#include "simulate/ran_cell.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace neuropulse::ran {
namespace {

constexpr double kRadius = 500;  // m
constexpr size_t kFewestUes = 3;
constexpr size_t kMostUes = 12;
constexpr double kMetresPerNanosecond = 0.2998;

// Against the loss at 100 m, with an urban exponent of 3.5.
double PathLossDb(double metres) { return 35 * std::log10(std::max(metres, 30.0) / 100); }

double Angle(Random& random) { return random.Uniform(0, 2 * std::numbers::pi); }

std::complex<double> Anywhere(Random& random) {
  const double distance = kRadius * std::sqrt(random.Uniform());
  return std::polar(distance, Angle(random));
}

// Max-min fair: small demands are met, and the large ones share what is left.
std::vector<double> Schedule(std::vector<double> demands, double free) {
  std::vector<size_t> order(demands.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](size_t ue) { return demands[ue]; });
  for (size_t i = 0; i < order.size(); ++i) {
    double& share = demands[order[i]];
    share = std::min(share, free / static_cast<double>(order.size() - i));
    free -= share;
  }
  return demands;
}

}  // namespace

Cell::Cell(uint64_t seed) : random_(seed), usual_accesses_(random_.Uniform(1, 3)) {
  while (ues_.size() < (kFewestUes + kMostUes) / 2) ues_.push_back(NewUe());
}

Cell::Ue Cell::NewUe() {
  constexpr int kFirstRnti = 0x4601;
  Ue ue{.rnti = kFirstRnti + next_rnti_++ % (0xFFF0 - kFirstRnti), .position = Anywhere(random_)};
  const double kind = random_.Uniform();
  if (kind > 0.6) ue.service = kind > 0.75 ? Service::kMmtc : Service::kUrllc;
  const double walk_or_drive = random_.Chance(0.7) ? 1.4 : 14;  // m/s
  ue.velocity = std::polar(ue.service == Service::kMmtc ? 0 : walk_or_drive, Angle(random_));
  ue.shadow_db = random_.Normal(0, 5);
  return ue;
}

void Cell::StartEpisode() {
  episode_ = Episode::Draw(random_);
  noise_source_ = Anywhere(random_) * 0.6;
  for (Ue& ue : ues_) ue.sender = random_.Chance(episode_.sender_share);
}

void Cell::Move(Ue& ue) {
  ue.velocity *= std::polar(1.0, random_.Normal(0, 0.2));
  ue.position += ue.velocity;
  // Shadowing changes over some 50 m. Fast fading mostly averages out within the second.
  const double memory = std::exp(-std::abs(ue.velocity) / 50);
  ue.shadow_db = memory * ue.shadow_db + random_.Normal(0, 5 * std::sqrt(1 - memory * memory));
  const double deep_fade_db = random_.Chance(0.03) ? random_.Exponential(6) : 0;
  const double gain_db = ue.shadow_db - PathLossDb(std::abs(ue.position)) - deep_fade_db;
  ue.down_db = std::min(36 + gain_db, 30.0) + random_.Normal(0, 1.5);
  // Power control aims at 20 dB, until the UE has no power left.
  ue.up_db = std::min(32 + gain_db, 20.0) + random_.Normal(0, 1.5);
}

double Cell::DownlinkLossDb(const Ue& ue, double duty) const {
  const double noise_db =
      episode_.downlink_noise_db - PathLossDb(std::abs(ue.position - noise_source_));
  return AddDb(0, noise_db + 10 * std::log10(duty));
}

double Cell::UplinkLossDb(double duty) const {
  return AddDb(0, episode_.uplink_noise_db + 10 * std::log10(duty));
}

UeReport Cell::Offer(Ue& ue) {
  if (random_.Chance(ue.busy ? 0.2 : 0.12)) ue.busy = !ue.busy;
  const double size = episode_.load * std::exp(random_.Normal(0, 0.7));
  double down_bits = 2e3 * size;
  double up_bits = 2e3 * size;
  double packet_bits = 8 * 120;
  if (ue.service == Service::kEmbb && ue.busy) {
    down_bits = 5e6 * size;
    up_bits = down_bits * random_.Uniform(0.01, 0.08);
    packet_bits = 8 * 1400;
  } else if (ue.service == Service::kUrllc) {  // A control loop at 250 Hz.
    down_bits = up_bits = 250 * packet_bits * random_.Uniform(0.95, 1.05);
  } else if (ue.service == Service::kMmtc) {
    down_bits = ue.busy ? 200 * size : 0;
    up_bits = ue.busy ? up_bits : 0;
  }
  const double sent_bits = ue.sender ? episode_.sender_bitrate * random_.Uniform(0.8, 1.2) : 0;
  const double reply_bits = sent_bits * episode_.sender_reply_share;

  // Measurements see the noise's mean power, whatever its duty.
  const double down_db = ue.down_db - DownlinkLossDb(ue, episode_.noise_duty);
  const double up_db = ue.up_db - UplinkLossDb(episode_.noise_duty);
  UeReport report{.rnti = ue.rnti, .cqi = Cqi(down_db + random_.Normal(0, 1))};
  report.pusch_snr_db = up_db + random_.Normal(0, 0.7);
  report.pucch_snr_db = up_db + random_.Normal(-2, 1.5);
  report.ta_ns = 2 * std::abs(ue.position) / kMetresPerNanosecond + random_.Normal(0, 30);
  report.label = episode_.sender_share == 0 || ue.sender ? episode_.label : kNormal;
  ue.down.Offer(down_bits + reply_bits, down_bits / packet_bits + reply_bits / (8 * 60),
                1.9 * report.cqi - 7.5);
  ue.up.Offer(up_bits + sent_bits,
              up_bits / packet_bits + sent_bits / (8 * episode_.sender_packet_bytes),
              report.pusch_snr_db);
  return report;
}

void Cell::CountAccesses(int arrivals, CellReport& report) {
  constexpr double kPreamblesInSecond = 54 * 50;  // Those for contention, every 20 ms.
  const double surge = std::exp(random_.Normal(0, 0.3));
  const double real = arrivals + surge * (usual_accesses_ + episode_.completed_accesses);
  // Noise makes the base station hear preambles that nobody sent.
  const double phantoms = 0.5 + 0.5 * UplinkLossDb(episode_.noise_duty);
  const double abandoned = surge * (phantoms + episode_.abandoned_accesses);
  const double clear = std::exp(-(real + abandoned) / kPreamblesInSecond);
  const double decoded = 0.95 / (1 + std::exp((UplinkLossDb(episode_.noise_duty) - 18) / 4));
  report.msg3_ok = Arrivals(real * clear * decoded, random_);
  report.msg3_failed = Arrivals(abandoned + real * (1 - clear * decoded), random_);
  // A connection takes some ten control messages to set up and release, and a preamble one.
  const double messages =
      10 * real + abandoned + 15 * episode_.load * static_cast<double>(ues_.size());
  report.failed_pdcch_allocations = Arrivals(std::pow(messages / 150, 2), random_);
}

CellReport Cell::Step() {
  if (episode_.seconds == 0) StartEpisode();
  --episode_.seconds;
  std::erase_if(ues_, [&](const Ue& ue) {
    return std::abs(ue.position) > kRadius || random_.Chance(0.04 + episode_.churn);
  });
  int arrivals = 0;
  for (const int wanted = Arrivals(0.35 + 8 * episode_.churn, random_);
       ues_.size() < kFewestUes || (arrivals < wanted && ues_.size() < kMostUes); ++arrivals) {
    ues_.push_back(NewUe());
  }

  CellReport report;
  CountAccesses(arrivals, report);
  std::vector<double> down;
  std::vector<double> up;
  for (Ue& ue : ues_) {
    Move(ue);
    report.ues.push_back(Offer(ue));
    down.push_back(ue.down.Demand());
    up.push_back(ue.up.Demand());
  }
  const double free = std::max(0.2, 1 - 0.002 * report.msg3_ok - 0.0005 * report.msg3_failed);
  down = Schedule(down, free);
  up = Schedule(up, free);
  for (size_t i = 0; i < ues_.size(); ++i) {
    Ue& ue = ues_[i];
    const double duty = episode_.noise_duty;
    report.ues[i].down =
        ue.down.Send(down[i], ue.down_db, duty, ue.down_db - DownlinkLossDb(ue, 1), random_);
    report.ues[i].up = ue.up.Send(up[i], ue.up_db, duty, ue.up_db - UplinkLossDb(1), random_);
  }
  return report;
}

}  // namespace neuropulse::ran
