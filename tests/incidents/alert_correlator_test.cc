#include "incidents/alert_correlator.h"

#include <gmock/gmock.h>

#include <map>

#include "incidents/wording.h"
#include "support/files.h"
#include "support/observer.h"

namespace neuropulse {
namespace {

using testing::ElementsAre;
using testing::Field;

enum Class : uint8_t { kUnknown, kScan, kFlood, kBeacon, kGuess, kQuiet };

class Correlating : public testing::Test {
 protected:
  void Add(Class id, FlowUpdate update) {
    const bool alerts = id != kQuiet;
    correlator_.Add({seen_.Add(std::move(update)),
                     seen_.record,
                     seen_.streaks,
                     {.class_id = static_cast<uint16_t>(alerts ? id : 0), .alert = alerts}},
                    tracker_);
  }

  // The update's flow does not alert, and its relation does.
  void AddRelation(FlowUpdate update, float margin, size_t flows = 10) {
    const FlowUpdate& seen = seen_.Add(std::move(update));
    const Relation relation{.source = seen.source().address,
                            .addresses = {seen.target().address},
                            .first = seen.time(),
                            .last = seen.end(),
                            .flows = flows,
                            .score = margin,
                            .class_name = "c2"};
    correlator_.Add({HashOf(seen.target().address), relation, {}, margin},
                    {seen, seen_.record, seen_.streaks, {}}, tracker_);
  }

  void Allow(std::string_view rule, bool knows_sprays = true) {
    AllowList list;
    list.Add(rule, "test");
    correlator_ = AlertCorrelator(classes_, list, knows_sprays);
  }

  // As their last reports have them, by their first time.
  std::vector<Incident> Incidents() {
    tracker_.Flush();
    std::vector<Incident> all;
    for (const auto& [id, incident] : reported_) all.push_back(incident);
    std::ranges::sort(all, {}, &Incident::first);
    return all;
  }

  Observer seen_;
  std::vector<std::string> classes_ = {"unknown", "scan", "flood", "c2", "bruteforce"};
  AlertCorrelator correlator_{classes_, {}};
  std::map<uint64_t, Incident> reported_;
  IncidentTracker tracker_{"", seen_.home,
                           [this](const IncidentState& state, IncidentStatus /*status*/) {
                             reported_[state.id] = state.Summary(seen_.home);
                           }};
};

FlowUpdate ToNeighbour(FlowUpdate update, uint8_t last_byte) {
  update.flow.responder.address.bytes[15] = last_byte;
  return update;
}

TEST_F(Correlating, FiveAlertsOpenAnIncidentOfAnyClassAndFourDoNot) {
  for (int i = 0; i < 4; ++i) Add(kScan, Probe(i, 1, 2));
  for (int i = 0; i < 5; ++i) Add(kUnknown, Probe(10 + i, 3, 4, 1 + i));
  const std::vector<Incident> incidents = Incidents();
  ASSERT_EQ(incidents.size(), 1);
  EXPECT_EQ(incidents[0].suspect.address, Host(3));
  EXPECT_EQ(incidents[0].flows, 5);
  EXPECT_EQ(incidents[0].ports, 5);
  EXPECT_EQ(incidents[0].first, At(10));
  EXPECT_EQ(incidents[0].last, At(14));
}

TEST_F(Correlating, ARelationReplacesAnUnknownIncidentWhicheverComesFirst) {
  AddRelation(Exchange(0, 1, 2), 1);
  for (int i = 0; i < 20; ++i) {
    Add(kUnknown, Exchange(i, 1, 2));
    Add(kUnknown, Exchange(i, 3, 4));
  }
  AddRelation(Exchange(20, 3, 4), 1);
  EXPECT_THAT(Incidents(),
              ElementsAre(Field(&Incident::class_name, "c2"), Field(&Incident::class_name, "c2")));
}

TEST_F(Correlating, ASweepDoesNotHideARelationWithOneOfItsHosts) {
  for (int i = 0; i < 50; ++i) Add(kScan, Probe(i, 1, 2 + i));
  AddRelation(Exchange(50, 1, 20), 1, 100);
  EXPECT_THAT(Incidents(), ElementsAre(Field(&Incident::class_name, "scan"),
                                       Field(&Incident::class_name, "c2")));
}

TEST_F(Correlating, TheStrongestRelationIsNamedHoweverLateItComes) {
  for (int i = 0; i < 12; ++i) AddRelation(Exchange(i, 1, 2 + i), i == 11 ? 5 : 1);
  const Party target = Incidents().at(0).target;
  EXPECT_EQ(target.hosts, 12);
  EXPECT_EQ(target.named.size(), kMostNamed);
  EXPECT_EQ(target.named.at(0), Host(13));
}

TEST_F(Correlating, ConfidenceRisesFromAHalfWithTheBestMargin) {
  AddRelation(Exchange(0, 1, 2), 0);
  for (const float margin : {4.0F, 1.0F}) AddRelation(Exchange(1, 3, 2), margin);
  for (int i = 0; i < 5; ++i) {
    const Verdict verdict{.class_id = kScan, .alert = true, .score = i == 2 ? 9.0F : 6.0F};
    correlator_.Add({seen_.Add(Probe(2 + i, 5, 2)), seen_.record, seen_.streaks, verdict, {}, 5},
                    tracker_);
  }
  const auto near = [](double value) {
    return Field(&Incident::confidence, testing::DoubleNear(value, 0.001));
  };
  EXPECT_THAT(Incidents(), ElementsAre(near(0.5), near(0.731), near(0.731)));
}

TEST_F(Correlating, AKnownClassHasItsTechnique) {
  for (int i = 0; i < 5; ++i) Add(kScan, Probe(i, 1, 2));
  EXPECT_EQ(Incidents().at(0).technique_id, "T1046");
}

TEST_F(Correlating, AlertsThatAreOverAnHourApartOpenNone) {
  for (int i = 0; i < 20; ++i) Add(kScan, Probe(3700 * i, 1, 2));
  EXPECT_THAT(Incidents(), testing::IsEmpty());
}

TEST_F(Correlating, PausesOfHoursKeepAnIncidentAndADayEndsIt) {
  for (const int hour : {0, 3, 26, 51}) {
    for (int i = 0; i < 5; ++i) Add(kScan, Probe(3600 * hour + i, 1, 2, 1 + i));
  }
  EXPECT_THAT(Incidents(), ElementsAre(Field(&Incident::flows, 15), Field(&Incident::flows, 5)));
}

TEST_F(Correlating, AnIncidentCountsTheFlowsBeforeBetweenAndAfterItsAlerts) {
  for (int i = 0; i < 700; ++i) {
    Add(i >= 300 && i < 560 && i % 20 == 0 ? kBeacon : kQuiet, Exchange(3 * i, 1, 2, 21));
    Add(kQuiet, Exchange(3 * i, 1, 2, 443));
    Add(kQuiet, Exchange(3 * i, 7, 2, 21));
  }
  const Incident incident = Incidents().at(0);
  EXPECT_EQ(incident.flows, 700);
  EXPECT_EQ(incident.packets, 3500);
  EXPECT_EQ(incident.first, At(0));
  EXPECT_EQ(incident.last, At(3 * 699));
  EXPECT_EQ(incident.ports, 1);
}

TEST_F(Correlating, ASweepCountsItsFirstHostsAndNotItsHostsBrowsing) {
  for (uint32_t i = 0; i < 100; ++i) Add(i < 30 ? kQuiet : kScan, Probe(i, 1, 100 + i, 443));
  for (uint32_t i = 0; i < 100; ++i) Add(kScan, Probe(100 + i, 1, 100 + i, 443));
  for (uint32_t i = 0; i < 100; ++i)
    Add(kQuiet, i % 20 == 19 ? Probe(500 + i, 1, 9, 443) : Exchange(500 + i, 1, 8, 443));
  const Incident incident = Incidents().at(0);
  EXPECT_EQ(incident.flows, 200);
  EXPECT_EQ(incident.target.hosts, 100);
  EXPECT_EQ(incident.last, At(199));
}

TEST_F(Correlating, AScanOfManyPortsOnManyHostsCountsNoFlowTwice) {
  for (uint32_t i = 0; i < 900; ++i)
    Add(i % 7 < 3 ? kQuiet : kScan, Probe(i, 1, 100 + i / 30, 1 + i % 30));
  EXPECT_THAT(Incidents().at(0).flows, testing::AllOf(testing::Le(900), testing::Gt(800)));
}

TEST_F(Correlating, OrdinaryQueriesToAResolverAreNoPartOfATunnel) {
  for (int i = 0; i < 900; ++i) {
    const bool is_tunnel = i >= 300 && i < 600;
    Add(is_tunnel && i > 400 ? kBeacon : kQuiet, Exchange(i, 1, 2, 53, is_tunnel ? 400 : 30));
  }
  const Incident incident = Incidents().at(0);
  EXPECT_NEAR(incident.flows, 300, 8);
  EXPECT_EQ(incident.last, At(599));
}

TEST_F(Correlating, AFloodFromManyIsOneIncidentWithAnEstimateOfItsSources) {
  for (uint32_t i = 0; i < 50'000; ++i) Add(i < 100 ? kQuiet : kFlood, Probe(i / 1e3, 100 + i, 2));
  const std::vector<Incident> incidents = Incidents();
  ASSERT_EQ(incidents.size(), 1);
  EXPECT_EQ(incidents[0].flows, 50'000);
  EXPECT_NEAR(incidents[0].suspect.hosts, 50'000, 4000);
  EXPECT_EQ(incidents[0].target.hosts, 1);
}

TEST_F(Correlating, AFloodOnANetworkIsOneIncidentAndAnotherOnANeighbourIsNot) {
  for (uint32_t i = 0; i < 1000; ++i)
    Add(kFlood, ToNeighbour(Probe(i / 100.0, 100 + i, 2, 1 + i), i % 200));
  for (uint32_t i = 0; i < 10; ++i) Add(kFlood, ToNeighbour(Probe(600 + i, 7, 2), 201));
  for (uint32_t i = 0; i < 10; ++i) Add(kFlood, ToNeighbour(Probe(610 + i, 8, 2, 53), 202));
  const std::vector<Incident> incidents = Incidents();
  ASSERT_EQ(incidents.size(), 3);
  EXPECT_EQ(incidents[0].target.hosts, 200);
  EXPECT_EQ(incidents[0].flows, 1000);
}

TEST_F(Correlating, PartOfAnAttackUnderAnotherClassIsNoSecondIncident) {
  for (int i = 0; i < 100; ++i) {
    Add(i % 10 == 5 ? kUnknown : kScan, Probe(i, 1, 2, 1 + i));
    if (i % 10 == 5) Add(kUnknown, Probe(i, 7, 2));
  }
  EXPECT_THAT(Incidents(), ElementsAre(Field(&Incident::flows, 100), Field(&Incident::ports, 1)));
}

TEST_F(Correlating, AnIncidentKeepsItsIdWhenAnotherClassOutgrowsIt) {
  for (int i = 0; i < 8; ++i) Add(kUnknown, Exchange(i, 1, 2));
  const Incident before = Incidents().at(0);
  for (int i = 8; i < 50; ++i) Add(kBeacon, Exchange(i, 1, 2));
  EXPECT_THAT(Incidents(), ElementsAre(testing::AllOf(Field(&Incident::id, before.id),
                                                      Field(&Incident::class_name, "c2"),
                                                      Field(&Incident::flows, 50))));
}

TEST_F(Correlating, ADuplicateIsReportedOnceItStandsAlone) {
  for (int i = 0; i < 100; ++i) Add(i % 10 == 5 ? kUnknown : kScan, Probe(i, 1, 2, 1 + i));
  EXPECT_EQ(Incidents().size(), 1);
  for (int i = 0; i < 200; ++i) Add(kUnknown, Exchange(900 + i, 1, 9));
  EXPECT_EQ(Incidents().size(), 2);
}

TEST_F(Correlating, ABeaconIsNoDuplicateOfASweepOnItsPort) {
  for (const uint32_t hosts : {500, 20'000}) {
    for (uint32_t i = 0; i < hosts; ++i) {
      Add(kScan, Probe(i / 10.0, hosts, 100 + i, 4444));
      if (i % (hosts / 25) == 1) Add(kBeacon, Probe(i / 10.0, hosts, 7, 4444));
    }
  }
  EXPECT_EQ(std::ranges::count(Incidents(), "c2", &Incident::class_name), 2);
}

TEST_F(Correlating, GuessingIsNoDuplicateOfTheSweepThatFoundItsServers) {
  for (uint32_t i = 0; i < 200; ++i) Add(kScan, Probe(i / 10.0, 1, 100 + i, 22));
  for (uint32_t i = 0; i < 20; ++i) Add(kGuess, Exchange(21 + i, 1, 100 + i, 22));
  EXPECT_THAT(Incidents(),
              testing::UnorderedElementsAre(Field(&Incident::class_name, "scan"),
                                            Field(&Incident::class_name, "bruteforce")));
}

TEST_F(Correlating, GuessingFromManySourcesIsOneIncidentAndWhoStandsOutIsAnother) {
  for (uint32_t i = 0; i < 500; ++i)
    Add(i < 20 ? kQuiet : kGuess, Exchange(i, 100 + i % 50, 2, 22));
  for (uint32_t i = 0; i < 200; ++i) Add(i < 100 ? kQuiet : kGuess, Exchange(500 + i, 7, 2, 22));
  const std::vector<Incident> incidents = Incidents();
  ASSERT_EQ(incidents.size(), 2);
  EXPECT_EQ(incidents[0].suspect.hosts, 50);
  EXPECT_EQ(incidents[1].suspect.address, Host(7));
}

TEST_F(Correlating, TwoAlertsOpenAnIncidentOnlyForAFlowOfManyDnsQueries) {
  for (const uint16_t port : {53, 443}) {
    for (int i = 0; i < 2; ++i) {
      FlowUpdate update = Exchange(i, port, 2, port);
      update.flow.protocol = kUdp;
      update.flow.originator.packets = 100;
      Add(kBeacon, std::move(update));
    }
  }
  EXPECT_THAT(Incidents(), ElementsAre(Field(&Incident::port, 53)));
}

TEST_F(Correlating, ARuleForAFloodHoldsForScansThatCountAsOne) {
  Allow("* flood " + Host(2).ToString(), /*knows_sprays=*/false);
  for (uint32_t i = 0; i < 5000; ++i)
    Add(i < 500 ? kQuiet : kScan, Probe(i / 400.0, 100 + i % 500, 2, 1 + i));
  EXPECT_THAT(Incidents(), testing::IsEmpty());
  for (uint32_t i = 0; i < 5000; ++i)
    Add(i < 500 ? kQuiet : kScan, Probe(99 + i / 400.0, 100 + i % 500, 3, 1 + i));
  EXPECT_THAT(Incidents(), ElementsAre(Field(&Incident::class_name, "flood")));
}

TEST_F(Correlating, TheDuplicateOfAnAllowedAttackStaysSilent) {
  Allow(Host(1).ToString() + " scan");
  for (int i = 0; i < 100; ++i) Add(i % 10 == 5 ? kUnknown : kScan, Probe(i, 1, 2, 1 + i));
  EXPECT_THAT(Incidents(), testing::IsEmpty());
}

TEST_F(Correlating, AnAttackIsReportedAsSoonAsItsRuleIsGone) {
  Allow(Host(1).ToString());
  for (int i = 0; i < 500; ++i) Add(kBeacon, Exchange(i, 1, 2));
  Allow(Host(9).ToString());
  for (int i = 500; i < 505; ++i) Add(kBeacon, Exchange(i, 1, 2));
  EXPECT_EQ(Incidents().size(), 1);
}

TEST_F(Correlating, FlowsThatARuleSilencesAreNotCounted) {
  Allow("* scan 10.0.0.0/9");
  for (uint32_t i = 0; i < 1000; ++i) Add(kScan, Probe(i, 1, i << 8 | (i % 10 == 9 ? 200 : 1)));
  EXPECT_THAT(Incidents(), ElementsAre(Field(&Incident::flows, 100)));
}

TEST_F(Correlating, ABeaconToANewServerIsNoPartOfAnEarlierOne) {
  for (int i = 0; i < 200; ++i) Add(i < 10 ? kBeacon : kQuiet, Exchange(60 * i, 1, 2, 443));
  for (int i = 200; i < 210; ++i) Add(kBeacon, Exchange(60 * i, 1, 3, 443));
  for (int i = 210; i < 220; ++i) Add(kBeacon, Exchange(60 * i, 1, 2, 443));
  EXPECT_THAT(Incidents(), ElementsAre(Field(&Incident::flows, 210), Field(&Incident::flows, 10)));
}

TEST_F(Correlating, ALongFlowCountsOnceFromWhicheverUpdateAlertsFirst) {
  for (uint32_t i = 0; i < 80; ++i) {
    FlowUpdate update = Exchange(0, 1, 2 + i % 20);
    update.flow.responder.packets = 0;
    update.earlier.packets = i < 20 ? 0 : 128 << (i / 20);
    update.flow.originator.packets = 256 << (i / 20);
    update.is_last = i >= 60;
    Add(i < 20 ? kQuiet : kBeacon, update);
  }
  const Incident incident = Incidents().at(0);
  EXPECT_EQ(incident.flows, 20);
  EXPECT_EQ(incident.packets, 20 * 2048);
}

TEST_F(Correlating, AStrangersProbeRanksBelowAnInsideHosts) {
  for (int i = 0; i < 5; ++i) Add(kScan, Probe(i, 1, 2, 1 + i));
  for (int i = 0; i < 5; ++i) Add(kScan, FromStranger(Probe(9 + i, 1, 2, 1 + i)));
  const std::vector<Incident> incidents = Incidents();
  EXPECT_THAT(incidents, ElementsAre(Field(&Incident::direction, Direction::kInternal),
                                     Field(&Incident::direction, Direction::kInbound)));
  EXPECT_THAT(incidents, ElementsAre(Field(&Incident::severity, 3), Field(&Incident::severity, 4)));
}

TEST_F(Correlating, StrangersDoNotPushOutTheAlertsOfAnInsideHost) {
  for (uint32_t i = 0; i < 50'000; ++i) {
    Add(kBeacon, FromStranger(Probe(i / 100.0, 100 + i / 2, 2)));
    if (i % 10'000 == 0) Add(kScan, Probe(i / 100.0, 1, 3));
  }
  EXPECT_THAT(Incidents(), ElementsAre(Field(&Incident::class_name, "scan")));
}

Address Ip(std::string_view text) { return Address::Parse(text).value_or(Address()); }

TEST(AllowList, ARuleHoldsForItsNetworkClassAndTargetAlone) {
  AllowList list;
  list.Add("10.1.0.0/17", "test");
  list.Add("2001:db8::/32 Scan", "test");
  list.Add("* c2 192.0.2.9", "test");
  EXPECT_TRUE(list.Allows(Ip("10.1.127.255"), "flood", {}));
  EXPECT_FALSE(list.Allows(Ip("10.1.128.0"), "flood", {}));
  EXPECT_TRUE(list.Allows(Ip("2001:db8::5"), "scan", {}));
  EXPECT_FALSE(list.Allows(Ip("2001:db8::5"), "flood", {}));
  EXPECT_TRUE(list.Allows(Ip("10.9.9.9"), "c2", Ip("192.0.2.9")));
  EXPECT_FALSE(list.Allows(Ip("10.9.9.9"), "c2", Ip("192.0.2.8")));
  for (const char* rule : {"10.0.0.0/33", "10.0.0", "10.0.0.0/", "scanner", "* scan * more"}) {
    EXPECT_THAT([&] { list.Add(rule, "here"); }, FailsWith("here: ")) << rule;
  }
}

TEST(Wording, AmountsAreRoundedForPeople) {
  EXPECT_EQ(Rounded(1'234'567), "1,230,000");
  EXPECT_EQ(Rounded(9.97), "10");
  EXPECT_EQ(SizeText(3'400'000), "3.4 MB");
  EXPECT_EQ(SpanText(0.04), "40 ms");
  EXPECT_EQ(SpanText(300.0), "5 min");
  EXPECT_EQ(Estimated(37'123, "host"), "about 37,000 hosts");
}

}  // namespace
}  // namespace neuropulse
