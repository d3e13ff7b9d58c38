#include "outputs/work_text.h"

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <numeric>

#include "incidents/wording.h"
#include "io/output_file.h"
#include "outputs/text_table.h"

namespace neuropulse {
namespace {

std::string ModuleTable(const Workload& workload, std::span<const double> seconds,
                        const Hardware& hardware) {
  std::vector<TextRow> rows = {{"for each record", "spikes", "updates", "Effective_ACs",
                                "Effective_MACs", "Dense", hardware.name}};
  const auto add = [&](const std::string& name, const Operations& mean) {
    TextRow& row = rows.emplace_back(TextRow{name});
    for (const double count :
         {mean.spikes, mean.neuron_updates, mean.effective_acs, mean.effective_macs, mean.dense})
      row.push_back(Count(std::llround(count)));
    row.push_back(WithPrefix(Joules(mean, hardware), "J"));
  };
  for (const auto& [name, operations] : workload.modules)
    add(name, operations / static_cast<double>(workload.records));
  add("all", workload.PerRecord());
  if (!seconds.empty()) {
    rows.front().emplace_back("time");
    for (size_t i = 0; i < seconds.size(); ++i) rows[i + 1].push_back(WithPrefix(seconds[i], "s"));
    rows.back().push_back(WithPrefix(std::reduce(seconds.begin(), seconds.end()), "s"));
  }
  return TextTable(rows);
}

std::string ExitList(const Workload& workload) {
  std::vector<std::string> items;
  for (const auto& [steps, records] : workload.exits) {
    items.push_back(
        fmt::format("{} after {}",
                    Percent(static_cast<double>(records) / static_cast<double>(workload.records)),
                    Counted(steps, "step")));
  }
  return items.empty() ? "" : WrappedList("Left before attention", items);
}

}  // namespace

std::string WithPrefix(double value, std::string_view unit) {
  constexpr std::array kPrefixes = {"", "m", "u", "n", "p"};
  size_t prefix = 0;
  for (; value > 0 && value < 0.9995 && prefix + 1 < kPrefixes.size(); ++prefix) value *= 1000;
  const int decimals = value == 0 || value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2;
  return fmt::format("{:.{}f} {}{}", value, decimals, kPrefixes[prefix], unit);
}

std::string WorkText(const Workload& workload, std::span<const double> seconds,
                     const EnergyOptions& energy) {
  if (workload.records == 0) return "";
  const Hardware first =
      energy.hardware.empty() ? KnownHardware().front() : energy.hardware.front();
  std::vector<TextRow> rows = {
      {"estimate", "for each record", fmt::format("at {:g} records/s", energy.records_per_second)}};
  std::string notes;
  for (const Hardware& hardware : energy.hardware) {
    const double joules = Joules(workload.PerRecord(), hardware);
    rows.push_back({hardware.name, WithPrefix(joules, "J"),
                    WithPrefix(joules * energy.records_per_second, "W")});
    if (!hardware.leaves_out.empty())
      notes +=
          Printable(fmt::format("{} also leaves out {}.", hardware.name, hardware.leaves_out)) +
          '\n';
  }
  return fmt::format("\n{}{}\n{}{}\n{}", ModuleTable(workload, seconds, first), ExitList(workload),
                     TextTable(rows), kEnergyNote, notes);
}

}  // namespace neuropulse
