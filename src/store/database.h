#pragma once

#include <SQLiteCpp/Database.h>
#include <SQLiteCpp/Statement.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <type_traits>

#include "io/posix.h"

namespace neuropulse {

inline constexpr const char* kStoreName = "neuropulse.db";

// The SQLite file of a state folder, with the schema of this release. Failures throw Error.
class Database {
 public:
  using Warn = std::function<void(const std::string&)>;

  // Creates or migrates it. A damaged file is set aside, and `warn` is told; without `warn`, it is
  // an Error. Without a folder, the database is in memory.
  Database(const std::string& folder, const Warn& warn);
  // Only reads it, as it is at this moment. It holds up no process that writes, and waits for none.
  struct Snapshot {};
  Database(Snapshot /*only_reads*/, const std::string& folder);

  const std::string& file() const { return file_; }

  // Keeps other processes from taking that number, for as long as this one has the database open.
  bool TryLock(int64_t number) const;
  bool IsLocked(int64_t number) const;  // By another.

  // All of `work` is written, or none of it. One call within another joins it.
  void Transact(const std::function<void()>& work);

  // Calls `on_row` with the statement at each row of its result.
  template <typename... Values>
  void Query(const char* sql, const std::function<void(SQLite::Statement&)>& on_row,
             const Values&... values) {
    try {
      SQLite::Statement statement(*connection_, sql);
      int index = 0;
      (Bind(statement, ++index, values), ...);
      while (statement.executeStep() && on_row) on_row(statement);
    } catch (const SQLite::Exception& error) {
      FailWith(error);
    }
  }
  // Returns how many rows it changed.
  template <typename... Values>
  size_t Run(const char* sql, const Values&... values) {
    Query(sql, {}, values...);
    return connection_->getChanges();
  }
  // The first value of the result, or 0.
  template <typename... Values>
  int64_t Number(const char* sql, const Values&... values) {
    int64_t number = 0;
    Query(sql, [&](SQLite::Statement& row) { number = row.getColumn(0).getInt64(); }, values...);
    return number;
  }

  // Gives the pages that deleted rows have left back to the file system.
  void Shrink();

  struct Blob {
    const std::string& bytes;
  };

 private:
  template <typename Value>
  static void Bind(SQLite::Statement& statement, int index, const Value& value) {
    if constexpr (std::is_same_v<Value, Blob>) {
      statement.bindNoCopy(index, value.bytes.data(), static_cast<int>(value.bytes.size()));
    } else if constexpr (std::is_integral_v<Value>) {
      statement.bind(index, static_cast<int64_t>(value));
    } else {
      statement.bind(index, std::string(value));
    }
  }

  bool Connect();
  size_t CheckedVersion();
  void Migrate();
  void Execute(const char* sql);
  [[noreturn]] void FailWith(const SQLite::Exception& error) const;

  std::string file_ = ":memory:";
  Descriptor locks_;
  std::unique_ptr<SQLite::Database> connection_;
  bool is_in_transaction_ = false;
};

}  // namespace neuropulse
