#include "tables/table_reader.h"

#include <fmt/format.h>

#include "support/files.h"
#include "support/property.h"

namespace neuropulse {
namespace {

using Cells = std::vector<std::vector<std::string>>;

// The names, then the rows.
Cells ReadAll(std::string_view text) {
  const Scratch scratch;
  TableReader reader(std::make_shared<TableLines>(scratch.Write(text)), Decimal::kAuto);
  Cells table(1);
  for (const Column& column : reader.header().columns) table[0].push_back(column.name);
  while (reader.Next()) {
    table.emplace_back();
    for (size_t i = 0; i < table[0].size(); ++i) table.back().emplace_back(reader.Text(i));
  }
  return table;
}

TEST(TableReader, UsersFilesGiveTheCleanTable) {
  const Cells clean = {{"size", "kind", "label"}, {"1", "tcp", "normal"}, {"2", "", "scan"}};
  for (const char* text : {
           "size,kind,label\n1,tcp,normal\n2,,scan\n",
           "\uFEFFsize;kind;label\r\n1;tcp;normal\r\n2;;scan",
           "size\tkind\tlabel\r1\ttcp\tnormal\r2\t\tscan\r",
           "size|kind|label\n1|tcp|normal\n2||scan\n",
           " size , kind , label \n 1 , \"tcp\" , normal\n\"2\",\" \",\"scan\"\n",
           "\nsize,kind,label\n\n1,tcp,normal\n   \n,,\n2,,scan\n,,\n\n",
           "size,kind,label,\n1,tcp,normal,\n2,,scan,\n",
           "size,kind,label\n1,tcp,normal,\n2,,scan,,\n",
           "Flows of today\n\nsize,kind,label\n1,tcp,normal\n2,,scan\n",
           "Flows, today\nRows,2\nsize,kind,label\n1,tcp,normal\n2,,scan\n",
           "Flows,,\nRows,2,\n,,\nsize,kind,label\n1,tcp,normal\n2,,scan\n",
           "sep=;\nsize;kind;label\n1;tcp;normal\n2;;scan\n",
           "Flow,Flow,Truth\nsize,kind,label\n1,tcp,normal\n2,,scan\n",
           "size,kind,label\n1,tcp,normal\n\uFEFFsize,kind,label\n2,,scan\n",
           "% A comment\n@RELATION r\n@attribute size real\n@attribute 'kind' {tcp}\n"
           "@attribute \"label\"{normal,scan}\n@data\n1,'tcp',\"normal\"\n% more\n2,,scan\n",
       }) {
    EXPECT_EQ(ReadAll(text), clean) << text;
  }
}

TEST(TableReader, DecimalCommasAreNotTakenForSeparators) {
  EXPECT_EQ(ReadAll("a;b\n1,5;2,5\n3,5;4,5\n"),
            (Cells{{"a", "b"}, {"1,5", "2,5"}, {"3,5", "4,5"}}));
}

TEST(TableReader, NamesMayBeNumbersOrMissingAsPandasWritesThem) {
  EXPECT_EQ(ReadAll(",0,1,label\n0,5,6,x\n")[0], (Cells::value_type{"", "0", "1", "label"}));
  EXPECT_EQ(ReadAll(",a,b,label\nr1,x,y,z\n")[0], (Cells::value_type{"", "a", "b", "label"}));
  EXPECT_EQ(ReadAll("a\tb\n1\t5\tx\n2\t6\ty\n")[0], (Cells::value_type{"", "a", "b"}));
  EXPECT_EQ(ReadAll("only\n1\n2\n"), (Cells{{"only"}, {"1"}, {"2"}}));
}

TEST(TableReader, AnyCellsRoundTrip) {
  CheckProperty([] {
    const std::string separator = *rc::gen::element<std::string>(",", ";", "\t", "|");
    const std::string end = *rc::gen::element<std::string>("\n", "\r\n", "\r");
    const auto inside = rc::gen::container<std::string>(
        rc::gen::elementOf(std::string(*rc::gen::element("a1 ,;\t|\"'", "a1 \"'\n"))));
    Cells table = {{"n", "text", "more"}};
    std::string text = fmt::format("n{0}text{0}more{1}", separator, end);
    for (int row = *rc::gen::inRange(1, 9); row > 0; --row) {
      table.push_back({std::to_string(row), "<" + *inside + ">", "<" + *inside + ">"});
      for (const std::string& cell : table.back()) {
        text += '"';
        for (const char c : cell) text.append(c == '"' ? 2 : 1, c);
        text += '"' + (&cell == &table.back().back() ? end : separator);
      }
    }
    RC_ASSERT(ReadAll(text) == table);
  });
}

TEST(TableReader, FaultsAreNamedWithTheirLine) {
  std::string long_table = "a,b\n";
  for (int row = 0; row < 1000; ++row) long_table += "1,\"two\nlines\"\n";
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"", "table.csv: the file is empty"},
      {"a,b,c\n1,2,3\n\n4,5\n7,8,9\n",
       "table.csv:4: the row has 2 cells, but the table has 3 columns"},
      {long_table + "1,2,3\n", "table.csv:2002: the row has 3 cells"},
      {"a,b\n1,2\n3,\"4\n5,6\n", "table.csv:3: a quote is not closed"},
      {"a,b\ns,\n1,x\n2,x\n3,x\n", "table.csv:2: the row has words above numbers"},
      {"a,b\nx,1\ny,2\nTotal,3\n", "table.csv:4: this is a row of totals"},
      {"a\tb\n1\t\"Mozilla\" 5\n2\tx\n3\tsay \"hi\"\n", ":2: a quote is not closed, and line 3"},
      {"1,5,x\n3,4,y\n", "table.csv:1: the table begins with data"},
      {std::string("PK\3\4\0\0\0\0", 8), "binary data"},
      {std::string(5000, ',') + "x\n", "over the limit of 4096"},
      {"@relation r\n@attribute a\n", "table.csv:2: expected '@attribute NAME TYPE'"},
      {"@relation r\n@attribute a real\n", "no @data line"},
      {"@relation r\n@attribute a real\n@data\n{0 1}\n", "sparse ARFF"}};
  for (const auto& fault : cases)
    EXPECT_THAT([&] { ReadAll(fault.first); }, FailsWith(fault.second));
}

TEST(TableReader, ColumnsAreFoundInAnySpellingButNeverGuessed) {
  const Scratch scratch;
  const TableReader reader(
      std::make_shared<TableLines>(scratch.Write("Src Bytes,a_1,a1,x,x\n1,2,3,4,5\n")),
      Decimal::kAuto);
  EXPECT_EQ(reader.Find("src_bytes"), 0);
  EXPECT_EQ(reader.Find("a1"), 2);
  EXPECT_EQ(reader.Find("absent"), std::nullopt);
  EXPECT_THAT([&] { reader.Find("x"); }, FailsWith("columns 4 and 5 are both called 'x'"));
}

TEST(TableReader, AmbiguousNumberIsSettledByTheFileOrTheUser) {
  const auto first = [](std::string_view text, Decimal decimal = Decimal::kAuto) {
    const Scratch scratch;
    TableReader reader(std::make_shared<TableLines>(scratch.Write(text)), decimal);
    reader.Next();
    return reader.Read(0).value;
  };
  EXPECT_EQ(first("a;b\n1,234;0,5\n"), 1.234);
  EXPECT_EQ(first("a;b\n1,234;0.5\n"), 1234);
  EXPECT_EQ(first("a,b\n1.234,5\n"), 1.234);
  EXPECT_THAT([&] { first("a,b\n1.234,\"22,80\"\n"); }, FailsWith("--decimal"));
  EXPECT_EQ(first("a;b\n1.234;5\n", Decimal::kComma), 1234);
  EXPECT_THAT([&] { first("a;b\n1.234;5\n"); },
              FailsWith(":2: column 'a': '1.234' may be a fraction"));
}

}  // namespace
}  // namespace neuropulse
