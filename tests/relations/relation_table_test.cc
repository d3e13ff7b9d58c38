#include "relations/relation_table.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <string>
#include <vector>

#include "relations/relation_features.h"
#include "support/name_lists.h"
#include "support/updates.h"

namespace neuropulse {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

// To a server outside, whose address starts with 100.
FlowUpdate CallOut(double seconds, uint32_t from, uint32_t to, const std::string& name = "",
                   uint16_t port = 443) {
  FlowUpdate update = Exchange(seconds, from, to, port);
  update.flow.responder.address.bytes[12] = 100;
  update.flow.server_name = name;
  return update;
}

FlowUpdate Unanswered(FlowUpdate update) {
  update.flow.responder = {update.flow.responder.address, update.flow.responder.port};
  update.flow.originator.payload_bytes = 0;
  update.flow.history = "S";
  update.flow.state = FlowState::kS0;
  return update;
}

FlowUpdate LookUp(double seconds, uint32_t resolver, const std::string& name, uint16_t code = 0) {
  FlowUpdate update = Exchange(seconds, 1, resolver, 53);
  update.flow.protocol = kUdp;
  update.flow.events = {{At(seconds), DnsEvent{.query = name, .type = 1, .code = code}}};
  return update;
}

class Relating : public testing::Test {
 protected:
  void Add(FlowUpdate update) {
    SettleDirection(update);
    clock_.Observe(update);
    table_.Add(update, FlowSummary(update), clock_, names_, known_);
  }

  std::vector<Relation> Relations() {
    std::vector<Relation> all;
    table_.ForEach([&](const RelationEntry& entry) {
      const RelationContext around = table_.ContextOf(entry);
      all.push_back(Summarise(around, around.history.calls.FindRhythm()));
    });
    return all;
  }

  // Each as "target calls".
  std::vector<std::string> Listed() {
    std::vector<std::string> lines;
    for (const Relation& one : Relations()) {
      const bool has_failed = one.kind == RelationKind::kFailedLookups;
      lines.push_back(fmt::format("{} {}", has_failed ? "failed" : one.target, one.calls));
    }
    std::ranges::sort(lines);
    return lines;
  }

  float FeatureOf(std::string_view target, std::string_view name) {
    const std::span<const RelationFeature> all = RelationFeatures();
    std::vector<float> record(all.size(), kMissing);
    table_.ForEach([&](const RelationEntry& entry) {
      const RelationContext around = table_.ContextOf(entry);
      if (Summarise(around, {}).target == target) ExtractFeatures(around, {}, known_, record);
    });
    return record.at(std::ranges::find(all, name, &RelationFeature::name) - all.begin());
  }

  HomeNetworks home_;
  MemoryBudget budget_{2'000'000};
  NameBudget name_budget_{1'000'000};
  NameJoin names_{name_budget_};
  NameKnowledge known_ = NameKnowledge::Learn(SmallLists());
  EventClock clock_;
  RelationTable table_{home_, budget_};
};

TEST_F(Relating, NeitherLateLongFlowsNorAWrongDateEraseTheCalls) {
  constexpr double kDay = 86'400;
  for (int i = 0; i < 120; ++i) Add(CallOut(60.0 * i, 1, 9, "evil.example"));
  for (uint32_t host = 2; host < 22; ++host) Add(CallOut(100, host, 8, "", 22));
  Add(CallOut(130, 1, 9, "evil.example"));
  Add(CallOut(40 * kDay, 1, 9, "evil.example"));
  Add(CallOut(-40 * kDay, 1, 9, "evil.example"));
  EXPECT_THAT(Listed(), testing::Contains("evil.example 121"));
}

TEST_F(Relating, AStrangersQuestionToTheSiteIsNoRelation) {
  FlowUpdate question = LookUp(0, 53, "a.example.com");
  question.flow.originator.address.bytes[12] = 100;
  Add(question);
  EXPECT_THAT(Listed(), IsEmpty());
}

TEST_F(Relating, AFingerprintCountsFromItsFirstCall) {
  Add(CallOut(0, 1, 9));
  FlowUpdate hello = CallOut(60, 1, 9);
  hello.flow.events = {{At(60), TlsEvent{.ja4 = "t13d1516h2_8daaf6152771_02713d6af862"}}};
  Add(hello);
  float hosts = 0;
  table_.ForEach([&](const RelationEntry& entry) {
    hosts += table_.ContextOf(entry).fingerprint.hosts.count();
  });
  EXPECT_EQ(hosts, 1);
}

TEST_F(Relating, TheNamesAndAddressesOfADomainAreOneRelation) {
  for (uint32_t i = 0; i < 9; ++i)
    Add(CallOut(60 * i, 1, 2 + i, fmt::format("n{}.cdn.evil.com", i)));
  ASSERT_THAT(Listed(), ElementsAre("evil.com 9"));
  const Relation relation = Relations()[0];
  EXPECT_EQ(relation.name, "cdn.evil.com");
  EXPECT_EQ(relation.interval, 60);
  EXPECT_EQ(relation.sent_bytes, 9 * 300);
  EXPECT_EQ(relation.addresses.size(), 5);
  EXPECT_EQ(relation.addresses[0].ToString(), "100.10.0.0");
}

TEST_F(Relating, HostsPortsAndDynamicNamesAreApart) {
  Add(CallOut(0, 1, 2, "a.dynamic.org"));
  Add(CallOut(1, 1, 2, "b.dynamic.org"));
  Add(CallOut(2, 1, 2, "b.dynamic.org", 80));
  Add(CallOut(3, 7, 2));
  Add(CallOut(4, 8, 2));
  EXPECT_THAT(Listed(), ElementsAre("100.2.0.0 1", "100.2.0.0 1", "a.dynamic.org 1",
                                    "b.dynamic.org 1", "b.dynamic.org 1"));
}

TEST_F(Relating, ACallAtHomeCountsOnlyThroughAProxy) {
  FlowUpdate update = Exchange(0, 1, 2, 3128);
  update.flow.server_name = "www.evil.com";
  Add(update);
  EXPECT_THAT(Listed(), IsEmpty());
  update.flow.is_proxied = true;
  Add(update);
  ASSERT_THAT(Listed(), ElementsAre("evil.com 1"));
  EXPECT_TRUE(Relations()[0].is_relayed);
}

TEST_F(Relating, LookupsOfADomainAreOneRelationAtAnyResolver) {
  for (uint32_t i = 0; i < 6; ++i) Add(LookUp(i, 2 + i % 2, fmt::format("x{}.evil.com", i)));
  for (const char* name : {"printer", "nas.local", "1.2.0.192.in-addr.arpa"})
    Add(LookUp(9, 2, name));
  ASSERT_THAT(Listed(), ElementsAre("evil.com 6"));
  EXPECT_EQ(Relations()[0].kind, RelationKind::kLookups);
}

TEST_F(Relating, UnfamiliarDomainsThatDoNotExistAreGathered) {
  constexpr uint16_t kNoSuchDomain = 3;
  int time = 0;
  for (const char* name : {"aaa.com", "bbb.com", "bbb.com", "typo.search.com", "pc.site.invalid"})
    Add(LookUp(++time, 2, name, kNoSuchDomain));
  EXPECT_THAT(Listed(),
              ElementsAre("aaa.com 1", "bbb.com 2", "failed 2", "search.com 1", "site.invalid 1"));
}

TEST_F(Relating, MessagesInsideAConnectionAreCallsAndCountOnce) {
  FlowUpdate update = CallOut(0, 1, 2);
  for (uint32_t i = 0; i < 10; ++i) {
    update.flow.messages.push_back({30'000 * i + 100, 80});
    update.flow.duration = std::chrono::seconds(30 * i + 1);
    update.flow.originator.packets += 2;
    update.is_last = i == 9;
    Add(update);
    update.earlier = FlowProgress::Of(update.flow);
  }
  ASSERT_THAT(Listed(), ElementsAre("100.2.0.0 10"));
  EXPECT_EQ(Relations()[0].flows, 1);
  EXPECT_NEAR(Relations()[0].interval.value_or(0), 30, 0.01);
}

TEST_F(Relating, RequestsInALogAreCalls) {
  FlowUpdate update = CallOut(0, 1, 2, "evil.com", 80);
  update.flow.duration = std::chrono::seconds(200);
  for (int i = 0; i < 10; ++i) {
    for (const double delay : {0.1, 0.2})
      update.flow.events.push_back({At(20 * i + delay), HttpEvent{.method = "GET"}});
  }
  Add(update);
  EXPECT_THAT(Listed(), ElementsAre("evil.com 10"));
}

TEST_F(Relating, CountsTheHostsThatShareADestination) {
  for (uint32_t host = 1; host <= 40; ++host) {
    Add(CallOut(host, host, 2, "forty.com"));
    Add(CallOut(host, 1 + host % 2, 3, "two.com"));
    Add(CallOut(host, 1, 4, "one.com"));
  }
  for (const Relation& relation : Relations()) {
    if (relation.target == "forty.com") {
      EXPECT_NEAR(relation.hosts, 40, 12);
    } else {
      EXPECT_EQ(relation.hosts, relation.target == "one.com" ? 1 : 2);
    }
  }
}

TEST_F(Relating, WhatAHostDoesElsewhereExcusesOnlyARelationThatDoesTheSame) {
  for (uint32_t i = 0; i < 6; ++i) Add(Unanswered(CallOut(i, 1, 10 + i)));
  Add(CallOut(7, 1, 2, "evil.com"));
  EXPECT_EQ(FeatureOf("evil.com", "host_nameless"), 0);
  EXPECT_EQ(FeatureOf("evil.com", "host_failing"), 0);
  EXPECT_FLOAT_EQ(FeatureOf("100.10.0.0", "host_nameless"), 100.0F * 5 / (6 + 3));
  EXPECT_FLOAT_EQ(FeatureOf("100.10.0.0", "host_failing"), 100.0F * 5 / (6 + 3));
}

TEST_F(Relating, ARelationIsNotItsOwnLookAlikeInTheNextHour) {
  Add(Unanswered(CallOut(0, 1, 2)));
  Add(CallOut(3600, 1, 2));
  EXPECT_EQ(FeatureOf("100.2.0.0", "host_failing"), 0);
  Add(Unanswered(CallOut(3601, 1, 3)));
  EXPECT_EQ(FeatureOf("100.2.0.0", "host_failing"), 25);
}

TEST_F(Relating, AnOutageEndsWithTheFirstAnswer) {
  for (uint32_t i = 0; i < 12; ++i) Add(Unanswered(CallOut(i, 1, 10 + i % 6)));
  EXPECT_NEAR(FeatureOf("100.10.0.0", "host_outage"), 6, 1);
  Add(CallOut(20, 1, 2));
  Add(Unanswered(CallOut(21, 1, 10)));
  EXPECT_EQ(FeatureOf("100.10.0.0", "host_outage"), 1);
}

TEST_F(Relating, AFloodOfNamesKeepsToTheBudgetAndSparesABeacon) {
  for (int i = 0; i < 30'000; ++i) {
    if (i % 100 == 0) Add(CallOut(i, 7, 3, "evil.com"));
    Add(LookUp(i, 2, fmt::format("name{}.com", i)));
  }
  EXPECT_LE(budget_.used, budget_.limit);
  const std::vector<std::string> listed = Listed();
  EXPECT_LT(listed.size(), 5000);
  EXPECT_THAT(listed, testing::Contains("evil.com 300"));
}

TEST_F(Relating, ARelationOutlastsAMonthOfSilenceAndNotTwo) {
  for (const int day : {0, 30}) Add(CallOut(day * 86'400, 1, 2));
  EXPECT_THAT(Listed(), ElementsAre("100.2.0.0 2"));
  Add(CallOut(90 * 86'400, 1, 2));
  EXPECT_THAT(Listed(), ElementsAre("100.2.0.0 1"));
}

}  // namespace
}  // namespace neuropulse
