// Tables of plain structs as named columns. The store keeps them so, and a column that a later
// release adds or drops leaves the others readable.
#pragma once

#include <cstring>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "base/fail.h"

namespace neuropulse {

// For each field, its values for all rows of one page, as bytes.
using Columns = std::map<std::string, std::string, std::less<>>;
using PageSink = std::function<void(const std::string& table, const Columns& page)>;

// A Row lists its fields in a member `Fields(visit)`, which calls visit(name, field) for each.
template <typename Row, typename Visit>
void ForEachField(const Visit& visit) {
  static_assert(std::is_trivially_copyable_v<Row>);
  Row row{};
  row.Fields([&](const std::string& name, auto& field) {
    visit(name, reinterpret_cast<char*>(&field) - reinterpret_cast<char*>(&row), sizeof field);
  });
}

template <typename Row>
Columns ToColumns(const std::vector<Row>& rows) {
  Columns columns;
  ForEachField<Row>([&](const std::string& name, size_t offset, size_t size) {
    std::string& column = columns[name];
    column.reserve(rows.size() * size);
    for (const Row& row : rows) column.append(reinterpret_cast<const char*>(&row) + offset, size);
  });
  return columns;
}

// A field without a column keeps its default. Throws Error if the columns differ in length.
template <typename Row>
std::vector<Row> FromColumns(const Columns& columns) {
  std::vector<Row> rows;
  ForEachField<Row>([&](const std::string& name, size_t offset, size_t size) {
    const auto column = columns.find(name);
    if (column == columns.end()) return;
    if (rows.empty()) rows.resize(column->second.size() / size);
    if (column->second.size() != rows.size() * size) Fail("the column {} has a wrong size", name);
    for (size_t i = 0; i < rows.size(); ++i)
      std::memcpy(reinterpret_cast<char*>(&rows[i]) + offset, &column->second[i * size], size);
  });
  return rows;
}

}  // namespace neuropulse
