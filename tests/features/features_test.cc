#include "features/features.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <cstring>

#include "base/random.h"
#include "features/feature_binding.h"
#include "support/files.h"
#include "support/observer.h"
#include "support/property.h"

namespace neuropulse {
namespace {

TEST(Features, PortsAndHostsCountOnceHoweverOftenTheyAreTried) {
  Observer seen;
  for (int i = 0; i < 300; ++i) seen.Add(Probe(i / 1000.0, 1, 2, 1 + i % 100));
  EXPECT_NEAR(seen["pair_ports_5m"], 100, 1);
  EXPECT_NEAR(seen["source_flows_5m"], 300, 1);
  EXPECT_NEAR(seen["source_hosts_5m"], 1, 0.01);
  EXPECT_EQ(seen["source_failed"], 100);
  for (int i = 0; i < 50; ++i) seen.Add(Probe(1, 3, 100 + i));
  EXPECT_NEAR(seen["sweep_hosts_5m"], 50, 1);
  for (int i = 0; i < 70; ++i) seen.Add(Probe(1, 200 + i, 3));
  EXPECT_NEAR(seen["target_sources_10s"], 70, 1);
  EXPECT_NEAR(seen["target_own_flows_2h"], 50, 1);
}

TEST(Features, ASteadyRateGivesRateTimesWindowAndFadesAfterwards) {
  Observer seen;
  for (int i = 0; i < 20'000; ++i) seen.Add(Probe(i / 10.0, 1, 2));
  EXPECT_NEAR(seen["channel_flows_10s"], 100, 2);
  EXPECT_NEAR(seen["channel_flows_5m"], 3000, 10);
  seen.Add(Probe(2300, 1, 2));
  EXPECT_NEAR(seen["channel_flows_10s"], 1, 0.01);
  EXPECT_NEAR(seen["channel_flows_5m"], 3000 / std::exp(1), 10);
}

TEST(Features, ABeaconShowsItsPeriodAndItsJitterInAnyOrder) {
  Observer seen;
  for (int i = 0; i < 32; ++i) seen.Add(Probe(60 * (i ^ 1), 1, 2));
  EXPECT_NEAR(seen["gap"], 60'000, 1);
  EXPECT_NEAR(seen["gap_spread"], 0, 0.01);
  for (int i = 0; i < 32; ++i) seen.Add(Probe(3000 + 60 * i + 10 * (i % 2), 1, 2));
  EXPECT_NEAR(seen["gap_spread"], 35, 7);
}

TEST(Features, LikeFlowsCountOverServersAndOverSources) {
  Observer seen;
  for (int i = 0; i < 30; ++i) seen.Add(Exchange(i, 1, 100 + i, 22, 1000 + i));
  EXPECT_EQ(seen["sweep_like_flows"], 30);
  EXPECT_EQ(seen["server_like_flows"], 1);
  for (int i = 0; i < 20; ++i) seen.Add(Exchange(30 + i, 200 + i, 2, 22, 1000 + i));
  seen.Add(Exchange(50, 300, 2, 22, 5000));
  EXPECT_EQ(seen["server_like_flows"], 0);
  seen.Add(Exchange(51, 301, 2, 22, 1000));
  EXPECT_EQ(seen["server_like_flows"], 20);
}

TEST(Features, StandingComparesASourceWithTheAverageOne) {
  Observer seen;
  for (int i = 0; i < 90; ++i) seen.Add(Probe(0, 100 + i % 9, 2));
  EXPECT_NEAR(seen["pair_standing"], 1, 0.01);
  for (int i = 0; i < 90; ++i) seen.Add(Probe(0, 1, 2));
  EXPECT_NEAR(seen["pair_standing"], 5, 0.01);
  EXPECT_NEAR(seen["channel_standing"], 5, 0.01);
}

TEST(Features, AThinSampleHasNoPacketRate) {
  Observer seen;
  FlowUpdate update = Probe(0, 1, 2);
  update.flow.originator.packets = 1000;
  seen.Add(update);
  EXPECT_GT(seen["packet_rate"], 1000);
  update.flow.sampling_rate = 1000;
  seen.Add(update);
  EXPECT_TRUE(std::isnan(seen["packet_rate"]));
}

TEST(Features, SumsDoNotDependOnTheOrderOfTheLog) {
  CheckProperty([](uint64_t seed) {
    Random random(seed);
    std::vector<FlowUpdate> updates;
    for (int i = 0; i < 100; ++i) updates.push_back(Probe(3 * i, 1, 2 + random.Below(5)));
    std::vector<float> sums;
    for (int pass = 0; pass < 2; ++pass, random.Shuffle(updates)) {
      Observer seen(16);
      for (const FlowUpdate& update : updates) seen.Add(update);
      seen.Add(Probe(300, 1, 2));
      sums.push_back(seen["source_flows_5m"]);
    }
    RC_ASSERT(std::abs(sums[0] - sums[1]) < 0.01F);
  });
}

TEST(Features, OneWrongDateDoesNotBlindAHost) {
  Observer seen;
  seen.Add(Probe(1e8, 1, 2));
  for (int i = 0; i < 200; ++i) seen.Add(Probe(i / 100.0, 1, 2, 1000 + i));
  EXPECT_GT(seen["pair_ports_5m"], 185);
}

TEST(Features, OtherAddressesGiveTheSameRecords) {
  Random random(1);
  Observer first;
  Observer second;
  for (int i = 0; i < 500; ++i) {
    const auto from = static_cast<uint32_t>(random.Below(9));
    const auto to = static_cast<uint32_t>(random.Below(9));
    first.Add(Probe(i, from, to));
    second.Add(Probe(i, 7777 * from + 5, 7777 * to + 5));
    for (size_t f = 0; f < first.record.size(); ++f)
      ASSERT_THAT(first.record[f], testing::NanSensitiveFloatEq(second.record[f]));
  }
}

TEST(Features, AScanStaysVisibleWhileAFloodOverflowsTheTables) {
  Observer seen(1024);
  for (uint32_t i = 0; i < 100'000; ++i) {
    seen.Add(Probe(i / 1e4, 1000 + i, 2));
    if (i % 100 == 99) seen.Add(Probe(i / 1e4, 1, 2, 1000 + i / 100));
  }
  EXPECT_GT(seen["pair_ports_5m"], 900);
  EXPECT_GT(seen.context.evicted(), 300'000);
}

TEST(Features, AnOlderRecordingStartsItsHostsAgain) {
  Observer seen;
  for (int i = 0; i < 100; ++i) seen.Add(Probe(7200 + i, 1, 2, 1000 + i));
  for (int i = 0; i < 200; ++i) seen.Add(Probe(i / 100.0, 1, 2, 1000 + i));
  EXPECT_NEAR(seen["pair_ports_5m"], 185, 2);
}

TEST(HostContext, StrangersNeverEvictAHostOfTheSite) {
  for (const bool strangers_exchange : {false, true}) {
    Observer seen(256, 2'000'000);
    for (uint32_t i = 0; i < 100'000; ++i) {
      const double time = i / 100.0;
      seen.Add(FromStranger(strangers_exchange ? Exchange(time, 1000 + i, 2)
                                               : Probe(time, 1000 + i, 2)));
      if (i % 10'000 == 9999) seen.Add(Probe(time, 1, 3));
    }
    EXPECT_EQ(seen["channel_flows"], 10);
    EXPECT_LE(seen.budget.used, seen.budget.limit);
  }
}

TEST(HostContext, TheSiteGrowsPastTheRoomOfUnconfirmedSources) {
  Observer seen(256);
  for (int round = 0; round < 3; ++round) {
    for (uint32_t host = 0; host < 5000; ++host) seen.Add(Exchange(300 * round, 10 + host, 2));
  }
  EXPECT_EQ(seen["channel_flows"], 3);
  EXPECT_EQ(seen.context.evicted(), 0);
}

TEST(HostContext, WhatIsLongPastMakesRoom) {
  Observer seen;
  size_t after_four_days = 0;
  for (uint32_t i = 0; i < 20 * 8640; ++i) {
    seen.Add(Exchange(10.0 * i, 1, 10 + i));
    if (i % 100 == 0) seen.clock.MoveWatermark();
    if (i == 4 * 8640) after_four_days = seen.budget.used;
  }
  EXPECT_LT(seen.budget.used, after_four_days * 101 / 100);
}

TEST(HostContext, ASavedContextGivesTheSameRecords) {
  CheckProperty([](uint64_t seed) {
    Random random(seed);
    const auto next = [&](int i) {
      return (random.Chance(0.5) ? Exchange(i, random.Below(5), random.Below(5))
                                 : Probe(i, random.Below(5), random.Below(5), random.Below(3)));
    };
    Observer first;
    for (int i = 0; i < 100; ++i) first.Add(next(i));
    Observer second;
    second.clock = first.clock;
    first.context.Save([&](const std::string& table, Columns page) {
      page["of_a_later_release"] = "x";
      second.context.Load(table, page, first.clock.now());
    });
    for (int i = 100; i < 150; ++i) {
      second.Add(first.Add(next(i)));
      RC_ASSERT(std::memcmp(first.record.data(), second.record.data(),
                            sizeof(float) * first.record.size()) == 0);
      RC_ASSERT(first.streaks[Scope::kChannel].flows == second.streaks[Scope::kChannel].flows);
    }
  });
}

TEST(FeatureBinding, AModelGetsItsFeaturesAndCategoriesByName) {
  const std::vector<Feature> today = {{"added"}, {"proto", true, {"quic", "tcp", "udp"}}, {"size"}};
  const FeatureBinding binding(today, {{"size"}, {"proto", true, {"udp", "tcp"}}});
  std::array<float, 2> record{};
  binding.Apply(std::array{7.0F, 2.0F, 99.0F}, record);
  EXPECT_THAT(record, testing::ElementsAre(99, 0));
  binding.Apply(std::array{7.0F, 0.0F, 99.0F}, record);
  EXPECT_EQ(record[1], kOtherCategory);
  EXPECT_THAT([&] { FeatureBinding(today, {{"later"}}); }, FailsWith("needs the feature 'later'"));
}

TEST(FlowSummary, AReflectedReplyComesFromTheReflector) {
  FlowUpdate update{.flow = {.originator = {Host(1), 40'000},
                             .responder = {Host(2), 161, 1, 1400, 1372},
                             .protocol = kUdp,
                             .state = FlowState::kShr,
                             .history = "^d"}};
  SettleDirection(update);
  EXPECT_EQ(update.target().address, Host(1));
  EXPECT_EQ(FlowSummary(update).outcome, Outcome::kUnrequested);
}

// Host 1 sent `packets` without data to port 80 of host 2, which sent one.
FlowUpdate Settled(const char* history, uint64_t packets) {
  FlowUpdate update{.flow = {.originator = {Host(1), 40'000, packets, 40 * packets, 0},
                             .responder = {Host(2), 80, 1, 40, 0},
                             .protocol = kTcp,
                             .history = history}};
  SettleDirection(update);
  return update;
}

TEST(FlowSummary, WhoOnlyResetsIsTheTarget) {
  // A probe without flags has no letter, and histories from flow records have no caret.
  for (const char* history : {"^hR", "^fR", "^aR", "^dR", "^R", "hR", "aR"}) {
    const FlowUpdate update = Settled(history, 1);
    EXPECT_EQ(update.target().address, Host(1)) << history;
    EXPECT_EQ(FlowSummary(update).outcome, Outcome::kUnrequested) << history;
  }
}

TEST(FlowSummary, WhoDidMoreThanResetStaysTheSource) {
  for (const char* history : {"ShR", "^hADR", "DadR", "FaR", "Rr"}) {
    const FlowUpdate update = Settled(history, 2);
    EXPECT_EQ(update.source().address, Host(1)) << history;
  }
}

TEST(FlowSummary, ARequestThatZeekDroppedForItsChecksumIsNoReflection) {
  FlowUpdate update{.flow = {.originator = {Host(1), 40'000},
                             .responder = {Host(2), 53, 1, 128, 100},
                             .protocol = kUdp,
                             .state = FlowState::kShr,
                             .history = "Cd"}};
  SettleDirection(update);
  EXPECT_EQ(update.target().address, Host(2));
  EXPECT_EQ(FlowSummary(update).outcome, Outcome::kExchange);
  EXPECT_TRUE(std::isnan(FlowSummary(update).sent.packets));
}

}  // namespace
}  // namespace neuropulse
