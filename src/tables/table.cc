#include "tables/table.h"

#include <algorithm>
#include <utility>

#include "base/fail.h"
#include "base/records.h"
#include "io/text.h"

namespace neuropulse {

void Table::Describe(std::string name, Header header, bool ends_with_labels) {
  name_ = std::move(name);
  header_ = std::move(header);
  const size_t named = header_.columns.size() - (ends_with_labels ? 1 : 0);
  if (named > kMaxFeatures)
    Fail("{}: {} columns are over the limit of {}", name_, named, kMaxFeatures);
  size_t seen = 0;
  for (size_t i = 0; i < named; ++i) {
    keys_.push_back(ColumnKey(header_.columns[i].name));
    // CIC-IDS2017 has this column twice. Copies that went through pandas call the second one so.
    if (keys_.back() == "fwdheaderlength" && ++seen == 2)
      keys_.back() = ColumnKey(header_.columns[i].name += ".1");
  }
  layout_ = &FindLayout(keys_);
}

std::optional<size_t> Table::Find(std::string_view name) const {
  const std::string key = ColumnKey(name);
  std::vector<size_t> fits;
  for (size_t column = 0; column < keys_.size(); ++column) {
    if (keys_[column] == key) fits.push_back(column);
  }
  if (fits.empty()) return std::nullopt;
  if (fits.size() == 1) return fits[0];
  const auto exact = [&](size_t column) { return header_.columns[column].name == name; };
  if (std::ranges::count_if(fits, exact) == 1) return *std::ranges::find_if(fits, exact);
  Fail("{}{}: columns {} and {} are both called {}; rename one", name_,
       header_.lines > 0 ? fmt::format(":{}", header_.lines) : "", fits[0] + 1, fits[1] + 1,
       Quoted(name));
}

std::vector<size_t> Table::FindAll(const std::vector<std::string>& names,
                                   std::string_view wanted_by) const {
  std::vector<size_t> columns;
  std::vector<std::string> absent;
  for (const std::string& wanted : names) {
    if (const std::optional<size_t> column = Find(wanted)) {
      columns.push_back(*column);
    } else {
      absent.push_back(wanted);
    }
  }
  if (!absent.empty()) {
    Fail("{}: {} needs the missing column{} {}; {}", name(), wanted_by,
         absent.size() > 1 ? "s" : "", ShortList(absent), ColumnList());
  }
  return columns;
}

std::string Table::ColumnList() const {
  std::vector<std::string> names;
  for (size_t i = 0; i < keys_.size(); ++i) names.push_back(header_.columns[i].name);
  if (header_.lines == 0 && !header_.implied) return "it has " + ShortList(names);
  if (names.size() == 1) {
    return fmt::format("line {} has no comma, semicolon, tab or | between names", header_.lines);
  }
  return header_.implied
             ? fmt::format("the file has the {} columns of {}", names.size(), layout_->name)
             : fmt::format("the header on line {} has {}", header_.lines, ShortList(names));
}

std::string Table::Where(size_t column) const {
  return fmt::format("{}: column {}", WhereIsRow(), Quoted(header_.columns[column].name));
}

}  // namespace neuropulse
