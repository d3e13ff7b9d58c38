#include <sys/stat.h>

#include "io/line_reader.h"
#include "io/output_file.h"
#include "io/text.h"
#include "support/files.h"
#include "support/property.h"

namespace neuropulse {
namespace {

using testing::ElementsAre;
using namespace std::string_view_literals;

std::vector<std::string> Lines(std::string_view bytes) {
  const Scratch scratch;
  LineReader reader(scratch.Write(bytes));
  std::vector<std::string> lines;
  for (std::string_view line; reader.Next(line);) lines.emplace_back(line);
  return lines;
}

TEST(LineReader, TakesEveryLineEnd) {
  EXPECT_THAT(Lines("a\nb\r\nc\r\rd"), ElementsAre("a", "b", "c", "", "d"));
  EXPECT_THAT(Lines(""), ElementsAre());
}

TEST(LineReader, FollowsTheByteOrderMark) {
  EXPECT_THAT(Lines("\uFEFFé\n"), ElementsAre("é"));
  EXPECT_THAT(Lines("\xFF\xFE\xE9\0\r\0\n\0"sv), ElementsAre("é"));
  EXPECT_THAT(Lines("\xFE\xFF\0\xE9"sv), ElementsAre("é"));
  EXPECT_THAT(Lines("a \x96 b\xC3"), ElementsAre("a \uFFFD b\uFFFD"));
}

TEST(LineReader, LineEndsAndCharactersMayStraddleItsBuffer) {
  for (size_t length = 65'530; length < 65'538; ++length) {
    const std::string first = std::string(length, 'x') + "€";
    EXPECT_THAT(Lines(first + "\r\nb\r\n"), ElementsAre(first, "b"));
  }
}

TEST(LineReader, RefusesAnEndlessLine) {
  EXPECT_THAT([] { Lines("a\n" + std::string(kMaxLineBytes + 1, 'x')); },
              FailsWith("table.csv:2: a line is limited to 1 MiB"));
}

TEST(LineReader, NamesAFileThatCannotBeRead) {
  const Scratch scratch;
  EXPECT_THAT([&] { LineReader(scratch.Path("absent")); },
              FailsWith("absent: cannot open: No such"));
  EXPECT_THAT([&] { LineReader(scratch.Path("")); }, FailsWith("Is a directory"));
}

TEST(OutputFile, OldFileStaysUntilCommitAndKeepsItsMode) {
  const Scratch scratch;
  const std::string path = scratch.Write("old");
  chmod(path.c_str(), 0600);
  OutputFile(path).Write("abandoned");
  EXPECT_EQ(scratch.FileCount(), 1);
  OutputFile file(path);
  file.Write("new");
  EXPECT_EQ(ReadBytes(path), "old");
  file.Commit();
  EXPECT_EQ(ReadBytes(path), "new");
  EXPECT_EQ(static_cast<int>(std::filesystem::status(path).permissions()), 0600);
  EXPECT_EQ(scratch.FileCount(), 1);
}

TEST(OutputFile, WritesThroughALink) {
  const Scratch scratch;
  const std::string path = scratch.Write("old");
  std::filesystem::create_symlink(path, scratch.Path("link"));
  OutputFile(scratch.Path("link")).Commit();
  EXPECT_TRUE(std::filesystem::is_symlink(scratch.Path("link")));
  EXPECT_EQ(ReadBytes(path), "");
}

TEST(OutputFile, RefusesAtOnceWhatCouldNotOrMustNotBeWritten) {
  const Scratch scratch;
  const std::vector inputs = {scratch.Write("data")};
  EXPECT_THAT([&] { OutputFile(scratch.Path("./table.csv"), inputs); },
              FailsWith("overwrite an input"));
  EXPECT_THAT([&] { OutputFile(scratch.Path("absent/x")); }, FailsWith("cannot write: No such"));
  EXPECT_THAT([&] { OutputFile(scratch.Path("")); }, FailsWith("not a folder"));
}

TEST(OutputFile, FullDiskIsAnError) {
  OutputFile file("/dev/full");
  file.Write("x");
  EXPECT_THAT([&] { file.Commit(); }, FailsWith("No space left"));
}

TEST(Text, PrintableEscapesWhatATerminalWouldObey) {
  EXPECT_EQ(Printable("é\x1b[2J\n\xC2\x9B\xFF"), R"(é\u001b[2J\u000a\u009b\xff)");
  CheckProperty([](const std::string& text) {
    RC_ASSERT(std::ranges::none_of(Printable(text), [](unsigned char c) { return c < ' '; }));
  });
}

TEST(Text, CsvCellIsNeverAFormula) {
  EXPECT_EQ(CsvCell("=cmd()"), "'=cmd()");
  EXPECT_EQ(CsvCell("@a,\"b\""), R"("'@a,""b""")");
  EXPECT_EQ(CsvCell("-1+1"), "'-1+1");
  EXPECT_EQ(CsvCell("=1"), "'=1");
  EXPECT_EQ(CsvCell("-1"), "-1");
}

}  // namespace
}  // namespace neuropulse
