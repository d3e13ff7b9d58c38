#include "names/name_join.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <string>
#include <utility>
#include <vector>

#include "net/protocols.h"

namespace neuropulse {
namespace {

using std::chrono::days;
using std::chrono::hours;
using std::chrono::seconds;

Address HostAt(uint32_t number) { return Address::FromV4(reinterpret_cast<uint8_t*>(&number)); }

FlowUpdate Call(Microseconds start, uint32_t client = 1, uint16_t port = 40000) {
  FlowUpdate update{.flow = {}, .origin = Origin::kLog};
  update.flow.start = start;
  update.flow.protocol = kTcp;
  update.flow.originator = {HostAt(client), port};
  update.flow.responder = {HostAt(9), 443};
  return update;
}

FlowUpdate WithData(FlowUpdate update) {
  update.flow.originator.payload_bytes = 90;
  return update;
}

class NameJoinTest : public testing::Test {
 protected:
  void Add(FlowUpdate update, auto content) {
    update.origin = Origin::kEvent;
    update.flow.events.push_back({update.flow.start, std::move(content)});
    names_.Add(std::move(update));
  }
  void Answer(Microseconds time, const std::string& name, uint32_t address = 9,
              uint16_t port = 53) {
    Add(Call(time, 1, port), DnsEvent{.query = name, .code = 0, .addresses = {HostAt(address)}});
  }
  std::string NameOf(FlowUpdate update) {
    names_.Name(update);
    return update.flow.server_name;
  }

  NameBudget budget_{2'000'000};
  NameJoin names_{budget_};
};

TEST_F(NameJoinTest, FlowsThatReusePortsGetTheirOwnEvents) {
  Add(Call(seconds(200)), TlsEvent{"later.example"});
  Add(Call(seconds(0)), TlsEvent{"earlier.example"});
  EXPECT_EQ(NameOf(Call(seconds(0))), "earlier.example");
  EXPECT_EQ(NameOf(Call(seconds(100))), "");
  EXPECT_EQ(NameOf(Call(seconds(200))), "later.example");
  EXPECT_EQ(budget_.events.used, 0);
}

TEST_F(NameJoinTest, AnUnansweredRequestMayBeDatedOutsideItsFlow) {
  Add(Call(seconds(0), 1), HttpEvent{"GET", "early.example"});
  Add(Call(hours(1) + seconds(600), 2), HttpEvent{"GET", "late.example"});
  EXPECT_EQ(NameOf(Call(hours(1), 2)), "");
  EXPECT_EQ(NameOf(WithData(Call(hours(1), 1))), "early.example");
  EXPECT_EQ(NameOf(WithData(Call(hours(1), 2))), "late.example");
}

TEST_F(NameJoinTest, TheEventOfAFlowThatWasNotLoggedNamesNoOther) {
  for (const uint32_t client : {1, 2}) Add(Call(seconds(0), client), TlsEvent{"old.example"});
  Add(Call(hours(1), 1), TlsEvent{"new.example"});
  EXPECT_EQ(NameOf(WithData(Call(hours(1), 1))), "new.example");
  EXPECT_EQ(NameOf(WithData(Call(hours(1), 2))), "");
  EXPECT_EQ(budget_.events.used, 0);
}

TEST_F(NameJoinTest, FlowsFromOnePortTakeTheirEventsInTurn) {
  for (int i = 0; i < 100; ++i) Add(Call(hours(i)), TlsEvent{fmt::format("{}.example", i)});
  for (int i = 0; i < 100; ++i) EXPECT_EQ(NameOf(Call(hours(i))), fmt::format("{}.example", i));
  EXPECT_EQ(budget_.events.used, 0);
}

TEST_F(NameJoinTest, EachUpdateOfALongFlowHasItsName) {
  Add(Call(seconds(5)), TlsEvent{"long.example"});
  FlowUpdate whole = Call(seconds(5));
  whole.flow.duration = hours(1);
  whole.flow.originator.packets = 5000;
  std::vector<std::string> names;
  Spread(std::move(whole), [&](FlowUpdate&& part) { names.push_back(NameOf(std::move(part))); });
  ASSERT_GT(names.size(), 5);
  EXPECT_EQ(names, std::vector<std::string>(names.size(), "long.example"));
  EXPECT_EQ(budget_.events.used, 0);
}

TEST_F(NameJoinTest, AFlowTakesTheLookupOfItsTimeAndNoneThatIsStale) {
  for (const int hour : {3, 1, 2}) Answer(hours(hour), fmt::format("{}.example", hour));
  EXPECT_EQ(NameOf(Call(hours(2) + seconds(9))), "2.example");
  EXPECT_EQ(NameOf(Call(seconds(9))), "");
  EXPECT_EQ(NameOf(Call(hours(20), 2)), "3.example");
  EXPECT_EQ(NameOf(Call(days(2), 2)), "");
  EXPECT_EQ(NameOf(Call(days(2))), "3.example");
  EXPECT_EQ(NameOf(Call(days(8))), "");
}

TEST_F(NameJoinTest, ANewHolderOfAnAddressDoesNotInheritItsName) {
  Add(Call(hours(1)), DhcpEvent{"laptop-7", HostAt(5)});
  Add(Call(hours(3)), DhcpEvent{"", HostAt(5)});
  EXPECT_EQ(names_.HostName(HostAt(5), hours(2)), "laptop-7");
  EXPECT_EQ(names_.HostName(HostAt(5), hours(4)), "");
}

TEST_F(NameJoinTest, AFloodOfNamesStaysInItsBudgetAndLeavesTheHostsTheirs) {
  Add(Call(seconds(0)), DhcpEvent{"laptop-7", HostAt(5)});
  for (uint32_t i = 0; i < 30'000; ++i)
    Answer(seconds(i), fmt::format("{:0>200}.example", i), i % 2 == 0 ? i : 9, i % 3 == 0 ? i : 53);
  EXPECT_LE(budget_.events.used, budget_.events.limit);
  EXPECT_LE(budget_.answers.used, budget_.answers.limit);
  EXPECT_GT(names_.evicted(), 0);
  EXPECT_TRUE(NameOf(Call(hours(9))).ends_with("29999.example"));
  EXPECT_EQ(names_.HostName(HostAt(5), hours(9)), "laptop-7");
}

}  // namespace
}  // namespace neuropulse
