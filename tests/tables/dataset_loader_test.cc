#include "tables/dataset_loader.h"

#include <fmt/format.h>

#include <functional>

#include "support/files.h"
#include "tables/table_records.h"

namespace neuropulse {
namespace {

using testing::ElementsAre;
using testing::IsNan;

class LoaderTest : public testing::Test {
 protected:
  Dataset Load(std::string_view text) {
    input_.files = {scratch_.Write(text)};
    return LoadTables(input_, options_, summary_);
  }

  // What a column of 100 such cells is taken for.
  std::string Use(std::string_view name, const std::function<std::string(int)>& cell) {
    std::string text = fmt::format("{},size,label\n", name);
    for (int i = 0; i < 100; ++i) text += fmt::format("{},{},{}\n", cell(i), i % 7, i % 2);
    Load(text);
    const ColumnUse& use = summary_.columns[0];
    if (use.role == ColumnUse::kLeftOut) return use.reason;
    return use.role == ColumnUse::kNumeric ? "numeric" : "categorical";
  }

  Scratch scratch_;
  std::vector<std::string> warnings_;
  Input input_{.warn = [this](const std::string& text) { warnings_.push_back(text); }};
  ColumnOptions options_;
  InputSummary summary_;
};

std::string Few(int i) { return std::to_string(i % 5); }

TEST_F(LoaderTest, ValuesCategoriesAndClassesComeOutInAFixedOrder) {
  const Dataset data =
      Load("x,kind,Label\n1.5,UDP,scan\n,tcp,Normal\nInfinity,,DoS\nn/a,udp,dos.\n2,?,DoS\n");
  EXPECT_THAT(data.columns[0], ElementsAre(1.5, IsNan(), INFINITY, IsNan(), 2));
  EXPECT_THAT(data.schema.features[1].categories, ElementsAre("tcp", "udp"));
  EXPECT_THAT(data.columns[1], ElementsAre(1, 0, IsNan(), 1, IsNan()));
  EXPECT_THAT(data.schema.classes, ElementsAre("Normal", "DoS", "scan"));
  EXPECT_THAT(data.labels, ElementsAre(2, 0, 1, 1, 1));
}

TEST_F(LoaderTest, IdentifiersAreKnownByName) {
  for (const char* name : {"id", "Flow ID", "Unnamed: 0", "cell_id", "rnti"}) {
    EXPECT_EQ(Use(name, Few), "an identifier") << name;
  }
  for (const char* name : {"Src IP", "id.orig_h", "sport"})
    EXPECT_EQ(Use(name, Few), "an address") << name;
  for (const char* name : {"ts", "Timestamp", "Stime"})
    EXPECT_EQ(Use(name, Few), "a timestamp") << name;
  for (const char* name : {"attack_cat", "is_attack"})
    EXPECT_EQ(Use(name, Few), "gives the answer away");
  for (const char* name : {"src_ip_bytes", "valid", "Time_Delta", "Dst Port", "idle"}) {
    EXPECT_EQ(Use(name, Few), "numeric") << name;
  }
}

TEST_F(LoaderTest, IdentifiersAreKnownByContent) {
  EXPECT_EQ(Use("x", [](int i) { return std::to_string(i + 500); }), "a row number");
  EXPECT_EQ(Use("x", [](int i) { return std::to_string(i * 37 % 100); }), "a row number");
  EXPECT_EQ(Use("x", [](int i) { return "10.0.0." + Few(i); }), "an address");
  EXPECT_EQ(Use("x", [](int i) { return "fe80::" + Few(i); }), "an address");
  EXPECT_EQ(Use("x", [](int i) { return "00:1B:44:11:3A:B" + Few(i); }), "an address");
  EXPECT_EQ(Use("x", [](int i) { return "2024-03-01T10:00:0" + Few(i) + "Z"; }), "a timestamp");
  EXPECT_EQ(Use("x", [](int i) { return "1/3/2024 1:0" + Few(i) + " PM"; }), "a timestamp");
  EXPECT_EQ(Use("x", [](int i) { return fmt::format("17000{:02}000123", i); }), "a timestamp");
  EXPECT_THAT(Use("x", [](int i) { return fmt::format("C{}q", i); }),
              testing::HasSubstr("seldom repeats"));
  EXPECT_EQ(Use("x", [](int) { return "-"; }), "empty");
  EXPECT_THAT(Use("x", [](int i) { return std::to_string(i * 0.3); }), testing::HasSubstr("clock"));
  EXPECT_EQ(Use("x", [](int i) { return std::to_string(i * 37 % 100 * 3); }), "numeric");
  EXPECT_EQ(Use("x", [](int i) { return i == 5 ? "0" : "4294967295"; }), "numeric");
}

TEST_F(LoaderTest, WordsAmongCodesAreCategoriesButAStrayWordIsAnError) {
  EXPECT_EQ(Use("x", [](int i) { return i < 90 ? "0" : "GET"; }), "categorical");
  EXPECT_THAT([&] { Use("x", [](int i) { return i == 60 ? "about 5" : Few(i); }); },
              FailsWith("table.csv:62: column 'x': 'about 5' is not a number"));
}

TEST_F(LoaderTest, CopiesOfTheLabelAreLeftOutAndOtherPerfectColumnsAreNamed) {
  const auto by_class = [](const char* benign, const char* attack) {
    return [=](int i) { return i % 2 == 0 ? benign : attack; };
  };
  EXPECT_EQ(Use("Sub_Cat", by_class("Normal", "Mirai")), "gives the answer away");
  EXPECT_EQ(Use("attack_map", by_class("0", "3")), "gives the answer away");
  EXPECT_EQ(Use("attack_map", Few), "numeric");
  EXPECT_THAT(warnings_, ElementsAre());
  EXPECT_EQ(Use("proto", by_class("tcp", "icmp")), "categorical");
  EXPECT_THAT(warnings_, ElementsAre(testing::HasSubstr("column 'proto' alone")));
}

TEST_F(LoaderTest, NominalAddressesInArffAreLeftOut) {
  Load(
      "@relation r\n@attribute a {10.0.0.1}\n@attribute b {1,2}\n@attribute class {0,1}\n"
      "@data\n10.0.0.1,1,0\n10.0.0.1,2,1\n");
  EXPECT_EQ(summary_.columns[0].reason, "an address");
  EXPECT_EQ(summary_.columns[1].role, ColumnUse::kCategorical);
}

TEST_F(LoaderTest, ScoringWarnsOfStrangeCategoriesAndAnotherLabelColumn) {
  const Schema schema = Load("kind,class\ntcp,normal\nudp,scan\n").schema;
  std::string text = "kind,label\n";
  for (int i = 0; i < 30; ++i) text += "6,normal\n";
  input_.files = {scratch_.Write(text)};
  TableRecords records(input_, schema, TableRecords::kLabelled);
  std::vector<float> record(1);
  for (uint16_t label = 0; records.Next(record, label);) EXPECT_LE(record[0], kOtherCategory);
  EXPECT_THAT(warnings_, ElementsAre(testing::HasSubstr("the labels come from 'label'"),
                                     testing::HasSubstr("hardly any value of column 'kind'")));
}

TEST_F(LoaderTest, OptionsOverrideTheInference) {
  options_ = {.categorical = {"X"}};
  EXPECT_EQ(Use("x", Few), "categorical");
  options_ = {.numeric = {"id"}};
  EXPECT_EQ(Use("id", Few), "numeric");
  options_ = {.ignore = {"x"}};
  EXPECT_EQ(Use("x", Few), "ignored");
  EXPECT_THAT([&] { Use("y", Few); }, FailsWith("--ignore needs the missing column 'x'"));
}

TEST_F(LoaderTest, RareCategoriesPastTheLimitShareOneNeuron) {
  std::string text = "kind,label\n";
  for (int i = 0; i < 2000; ++i) text += fmt::format("k{},{}\n", i < 1000 ? 0 : i, i % 2);
  const Dataset data = Load(text);
  EXPECT_EQ(data.schema.features[0].categories.size(), kMaxCategories);
  EXPECT_EQ(data.columns[0].back(), kOtherCategory);
}

TEST_F(LoaderTest, LabelFaultsAreNamed) {
  EXPECT_THAT([&] { Load("x,y\n1,a\n"); }, FailsWith("name one with --label"));
  EXPECT_THAT([&] { Load("x,label\n"); }, FailsWith("no rows of data"));
  EXPECT_THAT([&] { Load("x,label\n1,0\n2,\n"); },
              FailsWith(":3: column 'label': the row has no label"));
  EXPECT_THAT([&] { Load("x,label\n1,ok\n2,bad\n"); },
              FailsWith("--benign; the classes are 'ok', 'bad'"));
  EXPECT_THAT([&] { Load("x,label\n1,benign\n"); }, FailsWith("needs two classes"));
  EXPECT_THAT([&] { Load("x,label\n1,0\n2,NA\n"); }, FailsWith("the row has no label"));
  EXPECT_THAT(Load("x,label\n1,True\n2,False\n").schema.classes, ElementsAre("False", "True"));
  input_.benign = "OK";
  EXPECT_THAT(Load("x,label\n1,bad\n2,ok\n").schema.classes, ElementsAre("ok", "bad"));
}

TEST_F(LoaderTest, SeveralFilesAreMatchedByName) {
  input_.files = {scratch_.Write("a,b,label\n1,2,normal\n", "1"),
                  scratch_.Write("LABEL;B;A\nscan;4;3\n", "2")};
  EXPECT_THAT(LoadTables(input_, options_, summary_).columns,
              ElementsAre(ElementsAre(1, 3), ElementsAre(2, 4)));
  input_.files[1] = scratch_.Write("a,b,class\n1,2,1\n", "2");
  EXPECT_THAT([&] { LoadTables(input_, options_, summary_); }, FailsWith("missing column 'label'"));
}

std::string Zeros(size_t count) {
  std::string cells;
  while (count-- > 0) cells += "0,";
  return cells;
}

TEST_F(LoaderTest, NslKddWithoutAHeaderGivesFamiliesAndNoDifficulty) {
  const std::string row = "0,tcp,http,SF," + Zeros(37);
  const Dataset data = Load(row + "normal,21\n" + row + "httptunnel,3\n" + row + "worm,3\n");
  EXPECT_EQ(data.schema.features.size(), 41);
  EXPECT_THAT(data.schema.classes, ElementsAre("normal", "r2l", "u2r"));
  EXPECT_THAT([&] { Load("0,0,0,normal,21\n" + row + "worm,3\n"); },
              FailsWith(":1: the row has 5"));
  EXPECT_THAT(Load("x,label\n1,normal\n2,worm\n").schema.classes, ElementsAre("normal", "worm"));
}

TEST_F(LoaderTest, RawUnswWithoutAHeaderGetsItsLabelsTidied) {
  const std::string row = "10.0.0.1,0x000b,10.0.0.2,-,tcp,FIN," + Zeros(41);
  const Dataset data = Load(row + ",0\n" + row + " Backdoors ,1\n" + row + "Backdoor,1\n");
  EXPECT_EQ(summary_.layout, "UNSW-NB15");
  EXPECT_THAT(data.schema.classes, ElementsAre("Normal", "Backdoor"));
  EXPECT_EQ(summary_.columns.back().reason, "gives the answer away");
  EXPECT_THAT([&] { Load(row + ",0\n" + row + ",1\n"); }, FailsWith("not marked as normal"));
  std::string numbered = "0";
  for (int i = 1; i < 49; ++i) numbered += fmt::format(",{}", i);
  EXPECT_EQ(Load(numbered + "\n" + row + ",0\n" + row + "DoS,1\n").schema.label, "attack_cat");
}

TEST_F(LoaderTest, CicFlowMeterKeepsItsTwinColumnsAndOneSpellingOfADash) {
  const Dataset data = Load(
      " Flow Duration, Flow IAT Mean, Fwd Header Length, Fwd Header Length, Label,Attempted "
      "Category\n"
      "1,2,3,3,BENIGN,-1\n1,2,3,3,Web Attack \x96 XSS,1\n1,2,3,3,Web Attack - XSS,1\n");
  EXPECT_EQ(data.schema.features.back().name, "Fwd Header Length.1");
  EXPECT_THAT(data.schema.classes, ElementsAre("BENIGN", "Web Attack - XSS"));
}

TEST_F(LoaderTest, TonIotLearnsTypeAndNotLabel) {
  const Dataset data =
      Load("conn_state,dns_qclass,weird_addl,label,type\nS0,1,-,1,xss\nSF,0,-,0,normal\n");
  EXPECT_EQ(data.schema.label, "type");
  EXPECT_EQ(data.schema.features.size(), 2);
}

TEST_F(LoaderTest, StreamedRecordsFollowTheSchema) {
  const Schema schema = Load("x,kind,label\n1,6,normal\n2,tcp,scan\n3,udp,scan\n").schema;
  input_.files = {
      scratch_.Write("extra,KIND,x,label\n0,6.0,7,BENIGN\n0,icmp,,worm\n0,tcp,high,scan\n")};
  TableRecords records(input_, schema, TableRecords::kLabelled);
  std::vector<float> record(2);
  uint16_t label = 9;
  ASSERT_TRUE(records.Next(record, label));
  EXPECT_THAT(record, ElementsAre(7, 0));
  EXPECT_EQ(label, kBenign);
  ASSERT_TRUE(records.Next(record, label));
  EXPECT_THAT(record, ElementsAre(IsNan(), testing::Le(kOtherCategory)));
  EXPECT_EQ(records.UnseenCategory(1, record[1]), "icmp");
  EXPECT_THAT(records.Classes(), ElementsAre("normal", "scan", "worm"));
  EXPECT_THAT([&] { records.Next(record, label); },
              FailsWith(":4: column 'x': 'high' is not a number"));
}

}  // namespace
}  // namespace neuropulse
