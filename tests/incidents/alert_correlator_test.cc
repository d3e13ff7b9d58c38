#include "incidents/alert_correlator.h"

#include <gmock/gmock.h>

#include "features/features.h"
#include "incidents/wording.h"
#include "support/files.h"
#include "support/updates.h"

namespace neuropulse {
namespace {

enum Class : uint8_t { kUnknown, kScan, kFlood, kBeacon };

class Gathering : public testing::Test {
 protected:
  void Alert(Class id, const FlowUpdate& update) {
    gatherer_.Add(update, record_, {.class_id = id});
  }

  std::vector<Incident> Finish() {
    std::vector<Incident> incidents;
    for (const IncidentState& gathered : gatherer_.Finish())
      incidents.push_back(gathered.Summary());
    return incidents;
  }

  std::vector<float> record_ = std::vector<float>(TrafficFeatures().size());
  AlertCorrelator gatherer_{std::vector<std::string>{"unknown", "scan", "flood", "c2"}};
};

TEST_F(Gathering, FiveAlertsOpenAnIncidentOfAnyClassAndFourDoNot) {
  for (int i = 0; i < 4; ++i) Alert(kScan, Probe(i, 1, 2));
  for (int i = 0; i < 5; ++i) Alert(kUnknown, Probe(10 + i, 3, 4, 1 + i));
  const std::vector<Incident> incidents = Finish();
  ASSERT_EQ(incidents.size(), 1);
  EXPECT_EQ(incidents[0].suspect.address, Host(3));
  EXPECT_EQ(incidents[0].flows, 5);
  EXPECT_EQ(incidents[0].ports, 5);
  EXPECT_EQ(incidents[0].first, At(10));
  EXPECT_EQ(incidents[0].last, At(14));
}

TEST_F(Gathering, AnHourOfSilenceEndsAnIncident) {
  for (const int start : {0, 3500, 7200}) {
    for (int i = 0; i < 5; ++i) Alert(kScan, Probe(start + i, 1, 2));
  }
  EXPECT_THAT(Finish(), testing::ElementsAre(testing::Field(&Incident::flows, 10),
                                             testing::Field(&Incident::flows, 5)));
}

TEST_F(Gathering, AFloodFromManyIsOneIncidentWithAnEstimateOfItsSources) {
  for (uint32_t i = 0; i < 50'000; ++i) Alert(kFlood, Probe(i / 1e3, 100 + i, 2));
  const std::vector<Incident> incidents = Finish();
  ASSERT_EQ(incidents.size(), 1);
  EXPECT_EQ(incidents[0].flows, 50'000);
  EXPECT_NEAR(incidents[0].suspect.hosts, 50'000, 4000);
  EXPECT_EQ(incidents[0].target.hosts, 1);
}

TEST_F(Gathering, PartOfAnAttackUnderAnotherClassIsNoSecondIncident) {
  for (int i = 0; i < 100; ++i) {
    Alert(i % 10 == 5 ? kUnknown : kScan, Probe(i, 1, 2, 1 + i));
    if (i % 10 == 5) Alert(kUnknown, Probe(i, 7, 2));
  }
  EXPECT_THAT(Finish(), testing::ElementsAre(testing::Field(&Incident::flows, 90),
                                             testing::Field(&Incident::ports, 1)));
}

TEST_F(Gathering, AnotherAttackOfAScanningHostIsAnIncidentOfItsOwn) {
  for (uint32_t i = 0; i < 5000; ++i) {
    Alert(kScan, Probe(i / 10.0, 1, 100 + i, 445));
    if (i % 100 == 50) Alert(kBeacon, Probe(i / 10.0, 1, 7 + i / 100 % 2, 4444));
  }
  EXPECT_EQ(Finish().size(), 2);
}

TEST_F(Gathering, ALongFlowCountsOnceFromWhicheverLookAlertsFirst) {
  for (uint32_t i = 0; i < 60; ++i) {
    FlowUpdate update = Probe(0, 1, 2 + i % 20);
    update.earlier.packets = 256 << (i / 20);
    update.flow.originator.packets = 2 * update.earlier.packets;
    update.is_last = i >= 40;
    Alert(kScan, update);
  }
  const Incident incident = Finish().at(0);
  EXPECT_EQ(incident.flows, 20);
  EXPECT_EQ(incident.packets, 20 * 2048);
}

TEST_F(Gathering, AlertsPastTheLimitOfIncidentsAreCounted) {
  for (uint32_t i = 0; i < 5 * (AlertCorrelator::kMostIncidents + 3); ++i)
    Alert(kScan, Probe(0, 10 + i / 5, 2));
  EXPECT_EQ(gatherer_.shed(), 15);
  EXPECT_EQ(Finish().size(), AlertCorrelator::kMostIncidents);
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
