#include "sources/live/follow/log_tail.h"

#include <gmock/gmock.h>

#include <filesystem>
#include <fstream>

#include "base/random.h"
#include "support/files.h"

namespace neuropulse {
namespace {

namespace fs = std::filesystem;

struct Lines : LineSink {
  void StartFile() override {}
  void Take(std::string_view line, const std::string& /*file*/, size_t /*number*/) override {
    if (line != "header") all.emplace_back(line);
  }

  std::vector<std::string> all;
};

// Writes and rotates a log. Its clock is quicker than the file system's, so it sets the times.
class Writer {
 public:
  Writer(std::string path, bool has_header) : path_(std::move(path)), has_header_(has_header) {
    Begin();
  }

  void AddLines(size_t count, Random& random) {
    for (size_t i = 0; i < count; ++i) {
      written.push_back(std::to_string(written.size()) + std::string(random.Below(200), 'x'));
      unwritten_ += written.back() + (random.Chance(0.2) ? "\r\n" : "\n");
    }
    Write(random.Below(unwritten_.size() + 1));
  }

  void Rotate(bool by_copy) {
    Flush();
    for (size_t number = rotations_++; number > 0; --number)
      fs::rename(Older(number), Older(number + 1));
    if (by_copy) {
      fs::copy_file(path_, Older(1));
      Stamp(Older(1));
    } else {
      fs::rename(path_, Older(1));
    }
    Begin();
  }

  void Flush() { Write(unwritten_.size()); }

  std::vector<std::string> written;

 private:
  std::string Older(size_t number) const { return path_ + '.' + std::to_string(number); }
  void Stamp(const std::string& path) {
    fs::last_write_time(path, now_ += std::chrono::seconds(1));
  }

  void Begin() {
    std::ofstream(path_) << (has_header_ ? "header\n" : "");
    Stamp(path_);
  }

  void Write(size_t count) {
    std::ofstream(path_, std::ios::app) << unwritten_.substr(0, count);
    unwritten_.erase(0, count);
    Stamp(path_);
  }

  std::string path_;
  bool has_header_;
  std::string unwritten_;
  size_t rotations_ = 0;
  fs::file_time_type now_ = fs::file_time_type::clock::now();
};

TEST(LogTail, EachLineComesOnceThroughAnyRotationsAndRestarts) {
  for (uint64_t seed = 0; seed < 150; ++seed) {
    Random random(seed);
    const Scratch scratch;
    const std::string path = scratch.Path("conn.log");
    Writer writer(path, seed % 2 == 0);
    Lines lines;
    Metrics metrics(
        [](const std::string& text) { EXPECT_THAT(text, testing::StartsWith("reading")); });
    auto tail = std::make_unique<LogTail>(FollowedLog{path}, lines, metrics);
    for (int step = 0; step < 60; ++step) {
      const double choice = random.Uniform();
      if (choice < 0.3) {
        writer.AddLines(random.OneOf<size_t>({1, 3, 40}), random);
      } else if (choice < 0.5) {
        writer.Rotate(random.Chance(0.5));
      } else if (choice < 0.92) {
        tail->Read();
      } else {
        const TailCursor cursor = tail->cursor();
        tail = std::make_unique<LogTail>(FollowedLog{path}, lines, metrics);
        tail->Resume(cursor);
      }
    }
    writer.AddLines(1, random);
    writer.Flush();
    while (tail->Read()) {
    }
    ASSERT_EQ(lines.all, writer.written) << "seed " << seed;
    ASSERT_THAT(metrics.status().losses, testing::Each(0)) << "seed " << seed;
  }
}

TEST(LogTail, OnlyNumbersAndDatesMakeARotatedName) {
  for (const char* name : {"conn.log.1", "conn.log.2.gz", "conn.log-20260105.zst", "conn.log.old",
                           "conn.2026-01-05-09-00-00.log", "conn-2026-01-05T09:00:00Z.log.gz"}) {
    EXPECT_TRUE(IsRotatedName(name, "conn.log")) << name;
  }
  for (const char* name : {"conn.log", "conn2.log", "conn-2.log", "conn-summary.log",
                           "conn_long.log", "dns.log.1", "conn.log.swp"})
    EXPECT_FALSE(IsRotatedName(name, "conn.log")) << name;
}

}  // namespace
}  // namespace neuropulse
