#include <gtest/gtest.h>

#include <algorithm>
#include <functional>
#include <map>

#include "simulate/ran_cell.h"

namespace neuropulse::ran {
namespace {

TEST(Radio, LinkAdaptationSettlesNearATenthOfErrorsAndPaysForAWeakSignal) {
  Random random(1);
  const auto settle = [&](double sinr_db) {
    Link link(1000);
    LinkReport total;
    for (int second = 0; second < 200; ++second) {
      link.Offer(1e9, 0, sinr_db + 2);  // The measurement is too hopeful.
      const LinkReport report = link.Send(1, sinr_db, 0, sinr_db, random);
      total.blocks_failed += report.blocks_failed;
      total.bitrate += report.bitrate;
    }
    EXPECT_NEAR(total.blocks_failed / 200'000.0, 0.1, 0.02);
    return total.bitrate;
  };
  EXPECT_GT(settle(18), 2 * settle(4));
}

// The chance that a row of `label` has a higher `sign` than a normal row.
double Separation(std::string_view label,
                  const std::function<double(const CellReport&, const UeReport&)>& sign) {
  std::map<std::string_view, std::vector<double>> values;
  Cell cell(1);
  for (int second = 0; second < 5000; ++second) {
    const CellReport report = cell.Step();
    for (const UeReport& ue : report.ues) values[ue.label].push_back(sign(report, ue));
  }
  std::vector<double>& normal = values[kNormal];
  std::ranges::sort(normal);
  double wins = 0;
  for (const double value : values[label]) {
    wins += static_cast<double>(std::ranges::lower_bound(normal, value) - normal.begin());
  }
  return wins / static_cast<double>(normal.size() * values[label].size());
}

TEST(Cell, EachAttackShowsItsSignButOverlapsWithNormalRows) {
  for (const double separation :
       {Separation("jamming", [](auto& /*cell*/, auto& ue) { return -ue.pucch_snr_db; }),
        Separation("signalling_storm", [](auto& cell, auto& /*ue*/) { return cell.msg3_ok; }),
        Separation("rach_flood", [](auto& cell, auto& /*ue*/) { return cell.msg3_failed; }),
        Separation("uplink_flood", [](auto& /*cell*/, auto& ue) { return ue.up.bitrate; })}) {
    EXPECT_GT(separation, 0.7);
    EXPECT_LT(separation, 0.99);
  }
}

}  // namespace
}  // namespace neuropulse::ran
