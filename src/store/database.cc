#include "store/database.h"

#include <fcntl.h>
#include <sqlite3.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <utility>

#include "base/fail.h"
#include "store/schema.h"

namespace neuropulse {
namespace {

constexpr int kPatienceMs = 20'000;

// SQLite would take a relative name that starts with "file:" for a URI.
std::string StoreFileIn(const std::string& folder) {
  return std::filesystem::absolute(std::filesystem::path(folder) / kStoreName).lexically_normal();
}

}  // namespace

Database::Database(const std::string& folder, const Warn& warn) {
  namespace fs = std::filesystem;
  if (!folder.empty()) {
    std::error_code error;
    if (fs::create_directories(folder, error)) fs::permissions(folder, fs::perms::owner_all, error);
    if (error)
      Fail("{}: cannot create the folder: {}; name another with --state", folder, error.message());
    file_ = StoreFileIn(folder);
    const std::string lock_file = fs::path(folder) / "neuropulse.lock";
    locks_ = Descriptor(open(lock_file.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
    if (!locks_) FailWithErrno(lock_file + ": cannot write");
  }
  if (!Connect()) {
    if (!warn)
      Fail("{}: it is damaged; restore it from a backup, or remove it to start anew", file_);
    connection_.reset();
    const std::string aside = fmt::format("{}.damaged-{}", file_, TimeOfDay().count() / 1'000'000);
    std::error_code ignored;
    for (const char* suffix : {"", "-wal", "-shm"})
      fs::rename(file_ + suffix, aside + suffix, ignored);
    if (!Connect()) Fail("{}: it is damaged, and cannot be set aside", file_);
    warn(fmt::format("{} is damaged, so it is kept as {}, and a new store begins", file_, aside));
  }
  Migrate();
}

Database::Database(Snapshot /*only_reads*/, const std::string& folder)
    : file_(StoreFileIn(folder)) {
  if (access(file_.c_str(), R_OK) != 0) {
    if (errno != ENOENT) FailWithErrno(file_ + ": cannot read");
    Fail("{}: there is no store; name the folder that watch or detect was given as --state",
         folder);
  }
  try {
    connection_ = std::make_unique<SQLite::Database>(file_, SQLite::OPEN_READONLY, kPatienceMs);
  } catch (const SQLite::Exception& error) {
    FailWith(error);
  }
  Execute("BEGIN");
  if (CheckedVersion() == 0) Fail("{}: nothing has been stored yet", file_);
}

// Returns false if the file is damaged.
bool Database::Connect() {
  // SQLite gives its other files the permissions of this one.
  if (locks_ && !Descriptor(open(file_.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600)) &&
      errno != EEXIST)
    FailWithErrno(file_ + ": cannot write");
  // Two processes that turn a new file to WAL at once would not wait for each other.
  flock turn{.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = 0, .l_len = 1};
  fcntl(locks_.get(), F_OFD_SETLKW, &turn);
  bool is_whole = false;
  try {
    connection_ = std::make_unique<SQLite::Database>(file_, SQLite::OPEN_READWRITE, kPatienceMs);
    connection_->exec(
        "PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
        "PRAGMA journal_size_limit = 4000000; PRAGMA foreign_keys = ON; PRAGMA temp_store = "
        "MEMORY");
    is_whole = connection_->execAndGet("PRAGMA quick_check(1)").getString() == "ok";
  } catch (const SQLite::Exception& error) {
    if (error.getErrorCode() != SQLITE_CORRUPT && error.getErrorCode() != SQLITE_NOTADB)
      FailWith(error);
  }
  turn.l_type = F_UNLCK;
  fcntl(locks_.get(), F_OFD_SETLK, &turn);
  return is_whole;
}

size_t Database::CheckedVersion() {
  if (Number("PRAGMA application_id") != kStoreApplicationId &&
      Number("SELECT count(*) FROM sqlite_schema") > 0 &&
      Number("PRAGMA application_id") != kStoreApplicationId)
    Fail("{}: it is another program's database; name another folder with --state", file_);
  const auto version = static_cast<size_t>(Number("PRAGMA user_version"));
  if (version > kStoreMigrations.size())
    Fail("{}: its version is {}, and this release reads up to {}; upgrade NeuroPulse", file_,
         version, kStoreMigrations.size());
  return version;
}

void Database::Migrate() {
  if (CheckedVersion() == kStoreMigrations.size()) return;
  Transact([&] {
    for (size_t step = CheckedVersion(); step < kStoreMigrations.size(); ++step)
      Execute(kStoreMigrations[step]);
    Execute(fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}", kStoreApplicationId,
                        kStoreMigrations.size())
                .c_str());
  });
}

// The first byte of the file is for Connect().
bool Database::TryLock(int64_t number) const {
  flock range{.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = number + 1, .l_len = 1};
  if (!locks_ || fcntl(locks_.get(), F_OFD_SETLK, &range) == 0) return true;
  if (errno != EAGAIN && errno != EACCES) FailWithErrno(file_ + ": cannot lock");
  return false;
}

bool Database::IsLocked(int64_t number) const {
  flock range{.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = number + 1, .l_len = 1};
  return locks_ && fcntl(locks_.get(), F_OFD_GETLK, &range) == 0 && range.l_type != F_UNLCK;
}

void Database::Transact(const std::function<void()>& work) {
  if (is_in_transaction_) return work();
  Execute("BEGIN IMMEDIATE");
  is_in_transaction_ = true;
  try {
    work();
    Execute("COMMIT");
  } catch (...) {
    is_in_transaction_ = false;
    connection_->tryExec("ROLLBACK");  // After a full disk, SQLite has done so itself.
    throw;
  }
  is_in_transaction_ = false;
}

void Database::Shrink() { Execute("PRAGMA incremental_vacuum"); }

void Database::Execute(const char* sql) {
  try {
    connection_->exec(sql);
  } catch (const SQLite::Exception& error) {
    FailWith(error);
  }
}

void Database::FailWith(const SQLite::Exception& error) const {
  Fail("{}: {}", file_, error.what());
}

}  // namespace neuropulse
