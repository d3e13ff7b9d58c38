#include "store/stored_context.h"

#include <utility>

#include "store/compression.h"

namespace neuropulse {

void ReadContext(Database& database, int64_t pipeline, const std::string& pattern,
                 const PageSink& sink) {
  Columns page;
  std::string name;
  int64_t number = 0;
  const auto add = [&](SQLite::Statement& row) {
    const int64_t next = row.getColumn(0).getInt64();
    if (std::exchange(number, next) != next && !page.empty()) sink(name, std::exchange(page, {}));
    name = row.getColumn(1).getString();
    page[row.getColumn(2).getString()] = Decompress(row.getColumn(3).getString());
  };
  database.Query(
      "SELECT page, name, field, data FROM context WHERE pipeline = ? AND name GLOB ? "
      "ORDER BY page",
      add, pipeline, pattern);
  if (!page.empty()) sink(name, page);
}

ReadHistory ReadMarks(Database& database, int64_t pipeline) {
  ReadHistory history;
  database.Query(
      "SELECT mark FROM read_marks WHERE pipeline = ?",
      [&](SQLite::Statement& row) { history.earlier.insert(row.getColumn(0).getInt64()); },
      pipeline);
  return history;
}

std::vector<int64_t> StoredPipelines(Database& database) {
  std::vector<int64_t> pipelines;
  database.Query("SELECT DISTINCT pipeline FROM context ORDER BY 1",
                 [&](SQLite::Statement& row) { pipelines.push_back(row.getColumn(0).getInt64()); });
  return pipelines;
}

}  // namespace neuropulse
