#include "teaching/class_names.h"

#include <gmock/gmock.h>

#include "support/files.h"

namespace neuropulse {
namespace {

auto Adding(const std::string& name) {
  return [name] {
    const std::vector<std::string> classes = {"fine", "scan",  "bruteforce", "worm",  "c2",
                                              "DoS",  "njrat", "qbot",       "rat-a", name};
    CheckNewClasses(classes, classes.size() - 1);
  };
}

TEST(ClassNames, AWordForBenignOrANearMissOfOneIsRefused) {
  for (const char* name : {"bengin", "Benine", "benign2", "nromal", "harmless", "harmles", "OK",
                           "false positive", "False-Alarms", "legit", "fien"}) {
    EXPECT_THAT(Adding(name), FailsWith("Did you mean 'fine'?")) << name;
  }
}

TEST(ClassNames, ANearMissOfAnAttackIsRefused) {
  for (const char* name : {"scna", "scn", "Scans", "sacn", "csan"})
    EXPECT_THAT(Adding(name), FailsWith("Did you mean 'scan'?")) << name;
  for (const char* name : {"brute-force", "Brute Force", "brutforce"})
    EXPECT_THAT(Adding(name), FailsWith("Did you mean 'bruteforce'?")) << name;
}

TEST(ClassNames, VariantsAndDistinctNamesPass) {
  for (const char* name : {"worm2", "worm-2", "worm-b", "xworm", "c3", "DDoS", "remcos", "zbot",
                           "rat-b", "dns", "abnormal", "portal", "beacon", "spam", "-", "7"}) {
    EXPECT_NO_THROW(Adding(name)()) << name;
  }
}

TEST(ClassNames, OnlyNewClassesAreCheckedAndAlsoAgainstEachOther) {
  const std::vector<std::string> classes = {"benign", "bengin", "worm", "wrom"};
  EXPECT_NO_THROW(CheckNewClasses(classes, 4));
  EXPECT_THAT([&] { CheckNewClasses(classes, 2); }, FailsWith("'wrom' would be a new class"));
}

}  // namespace
}  // namespace neuropulse
