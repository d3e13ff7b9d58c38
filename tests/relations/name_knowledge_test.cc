#include "relations/name_knowledge.h"

#include <gmock/gmock.h>

#include <cmath>

#include "support/files.h"
#include "support/name_lists.h"

namespace neuropulse {
namespace {

Safetensors FileOfSmallLists() {
  Safetensors file;
  NameKnowledge::Learn(SmallLists()).Write(file);
  return file;
}

class KnowingNames : public testing::Test {
 protected:
  Provider ProviderOf(std::string_view text) const {
    return known_.ProviderOf(Address::Parse(text).value_or(Address()));
  }

  NameKnowledge known_ = NameKnowledge::Read(FileOfSmallLists());
};

TEST_F(KnowingNames, ADestinationIsWhatOnePartyControls) {
  for (const auto& [name, destination] :
       std::vector<std::pair<std::string, std::string>>{{"a.b.evil.com", "evil.com"},
                                                        {"www.shop.co.uk", "shop.co.uk"},
                                                        {"a.rat.dynamic.org", "rat.dynamic.org"},
                                                        {"rat.dynamic.org", "rat.dynamic.org"},
                                                        {"dynamic.org", "dynamic.org"},
                                                        {"203.0.113.5", "203.0.113.5"}})
    EXPECT_EQ(known_.DestinationOf(name), destination);
}

TEST_F(KnowingNames, EachListGivesItsFamiliarity) {
  EXPECT_EQ(known_.FamiliarityOf("search.com"), Familiarity::kPopular);
  EXPECT_EQ(known_.FamiliarityOf("university.edu"), Familiarity::kOrganisation);
  EXPECT_EQ(known_.FamiliarityOf("pages.net"), Familiarity::kHosted);
  EXPECT_EQ(known_.FamiliarityOf("rat.dynamic.org"), Familiarity::kDynamic);
  EXPECT_EQ(known_.FamiliarityOf("leather.com"), Familiarity::kUnknown);
  EXPECT_EQ(known_.FamiliarityOf("shop.co.uk"), Familiarity::kUnknown);
}

TEST_F(KnowingNames, ItLearnsEndingsAndSpelling) {
  EXPECT_NEAR(known_.SuffixShare("evil.com"), 100.0 * 4 / 7, 0.01);
  EXPECT_EQ(known_.SuffixShare("evil.top"), 0);
  EXPECT_LT(known_.Randomness("heather") + 1, known_.Randomness("xq7zkvj"));
  EXPECT_TRUE(std::isnan(known_.Randomness("")));
}

TEST_F(KnowingNames, AnAddressHasTheProviderWhoseRangeStartsFirst) {
  EXPECT_EQ(ProviderOf("198.51.100.0"), Provider::kCloud);
  EXPECT_EQ(ProviderOf("198.51.100.255"), Provider::kCloud);
  EXPECT_EQ(ProviderOf("198.51.101.0"), Provider::kNone);
  EXPECT_EQ(ProviderOf("2001:db8:1:ffff::1"), Provider::kService);
  EXPECT_EQ(ProviderOf("2001:db8:2::1"), Provider::kNone);
}

TEST(NameKnowledge, DamagedTensorsAreRefused) {
  const auto read_with = [](const std::string& name, const std::vector<size_t>& shape,
                            const auto& values) {
    return [=] {
      Safetensors file = FileOfSmallLists();
      file.Add(name, shape, std::span(values));
      NameKnowledge::Read(file);
    };
  };
  using Bytes = std::vector<uint8_t>;
  EXPECT_THAT(read_with("names.domains", {2, 4}, Bytes{0, 0, 0, 9, 0, 0, 0, 1}), FailsWith("rise"));
  EXPECT_THAT(read_with("names.domains", {3}, Bytes(3)), FailsWith("names.domains"));
  EXPECT_THAT(read_with("names.providers", {1, 24}, Bytes(24, 9)), FailsWith("damaged"));
  EXPECT_THAT(read_with("names.providers", {2, 24}, Bytes(48)), FailsWith("damaged"));
  EXPECT_THAT(read_with("names.spelling", {5}, Bytes(5)), FailsWith("damaged"));
  EXPECT_THAT(read_with("names.suffixes", {16'384}, std::vector(16'384, NAN)),
              FailsWith("damaged"));
}

TEST(NameLists, AFolderNeedsEachKindOfListAndRightLines) {
  const Scratch folder;
  const auto read = [&] { return NameLists::Read(folder.Path("")); };
  EXPECT_THAT(read, FailsWith("starts with 'popular'"));
  for (const char* kind :
       {"popular-a", "popular-b", "organisations", "ordinary", "rented", "dynamic"})
    folder.Write("# A comment\n\nExample.COM.  # and another\n", kind);
  folder.Write("192.0.2.0/24\tcdn\n192.0.2.1 shop\n", "providers");
  EXPECT_THAT(read, FailsWith("providers:2: a line has a network"));
  folder.Write("192.0.2.0/24\tcdn\n", "providers");
  EXPECT_THAT(read().popular, testing::ElementsAre("example.com", "example.com"));
  EXPECT_EQ(read().providers.at(0).second, Provider::kCdn);
}

}  // namespace
}  // namespace neuropulse
