#include "names/name_history.h"

#include <algorithm>
#include <utility>
#include <vector>

namespace neuropulse {
namespace {

struct PeriodRow {
  uint64_t key = 0;
  Microseconds first{};
  Microseconds last{};
  uint16_t name_size = 0;

  void Fields(const auto& visit) {
    visit("key", key);
    visit("first", first);
    visit("last", last);
    visit("name_size", name_size);
  }
};

size_t SharedBytes(const std::string& name) {
  return BlockBytes(sizeof(std::string) + 16) + HeapBytes(name);
}

}  // namespace

void NameHistory::Add(uint64_t key, Microseconds first, Microseconds last, const SharedName& name) {
  constexpr size_t kMostPeriods = 256;
  table_.Change(key, [&](Periods& periods) {
    auto& all = periods.all;
    const auto next = std::ranges::upper_bound(all, first, {}, &Period::first);
    if (next != all.begin() && *(next - 1)->name == *name) {
      (next - 1)->last = std::max((next - 1)->last, last);
      return;
    }
    if (all.empty() && name->empty()) return;
    all.insert(next, {first, last, name});
    periods.name_bytes += SharedBytes(*name);
    if (all.size() < kMostPeriods) return;
    all.erase(all.begin(), all.begin() + kMostPeriods / 4);
    periods.name_bytes = 0;
    for (const Period& period : all) periods.name_bytes += SharedBytes(*period.name);
  });
}

std::string_view NameHistory::At(uint64_t key, Microseconds time, Microseconds most_age) const {
  const Periods* periods = table_.Find(key);
  if (periods == nullptr) return {};
  const auto next = std::ranges::upper_bound(periods->all, time, {}, &Period::first);
  if (next == periods->all.begin() || (next - 1)->last < time - most_age) return {};
  return *(next - 1)->name;
}

void NameHistory::Save(const std::string& page_name, const PageSink& sink) const {
  constexpr size_t kPageRows = 16'384;
  std::vector<PeriodRow> rows;
  std::string names;
  const auto write = [&] {
    Columns page = ToColumns(std::exchange(rows, {}));
    page["names"] = std::exchange(names, {});
    sink(page_name, page);
  };
  table_.ForEach([&](uint64_t key, const Periods& periods) {
    for (const Period& period : periods.all) {
      rows.push_back({key, period.first, period.last, static_cast<uint16_t>(period.name->size())});
      names += *period.name;
    }
    if (rows.size() >= kPageRows) write();
  });
  if (!rows.empty()) write();
}

void NameHistory::Load(const Columns& page) {
  const auto column = page.find("names");
  std::string_view names = column != page.end() ? std::string_view(column->second) : "";
  for (const PeriodRow& row : FromColumns<PeriodRow>(page)) {
    if (row.name_size > names.size()) Fail("the column names has a wrong size");
    Add(row.key, row.first, row.last,
        std::make_shared<std::string>(names.substr(0, row.name_size)));
    names.remove_prefix(row.name_size);
  }
}

}  // namespace neuropulse
