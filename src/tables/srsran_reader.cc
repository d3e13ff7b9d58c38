#include "tables/srsran_reader.h"

#include <algorithm>
#include <array>

#include "base/fail.h"
#include "io/json.h"

namespace neuropulse {
namespace {

// srsRAN omits a field that has no value, so the first reports need not show all of these.
constexpr auto kSrsranFields = std::to_array<std::string_view>({"timestamp",
                                                                "pci",
                                                                "rnti",
                                                                "cqi",
                                                                "ri",
                                                                "dl_ri",
                                                                "ul_ri",
                                                                "dl_mcs",
                                                                "dl_brate",
                                                                "dl_nof_ok",
                                                                "dl_nof_nok",
                                                                "dl_bs",
                                                                "pusch_snr_db",
                                                                "pusch_rsrp_db",
                                                                "pucch_snr_db",
                                                                "ta_ns",
                                                                "pusch_ta_ns",
                                                                "pucch_ta_ns",
                                                                "srs_ta_ns",
                                                                "ul_mcs",
                                                                "ul_brate",
                                                                "ul_nof_ok",
                                                                "ul_nof_nok",
                                                                "last_phr",
                                                                "bsr",
                                                                "avg_ce_delay",
                                                                "max_ce_delay",
                                                                "avg_crc_delay",
                                                                "max_crc_delay",
                                                                "avg_pusch_harq_delay",
                                                                "max_pusch_harq_delay",
                                                                "avg_pucch_harq_delay",
                                                                "max_pucch_harq_delay",
                                                                "msg3_nof_ok",
                                                                "msg3_nof_nok",
                                                                "nof_failed_pdcch_allocs",
                                                                "avg_prach_delay"});

void AddScalars(const nlohmann::json& object, SrsranReader::Fields& fields) {
  if (!object.is_object()) return;
  for (const auto& [key, value] : object.items()) {
    if (value.is_structured() || value.is_null()) continue;
    fields.emplace_back(key, value.is_string()
                                 ? std::string(Trim(value.get_ref<const std::string&>()))
                                 : value.dump());
  }
}

// The object's own values, and those of its member `inner`.
SrsranReader::Fields ScalarsOf(const nlohmann::json& object, const char* inner) {
  SrsranReader::Fields fields;
  AddScalars(object, fields);
  if (object.contains(inner)) AddScalars(object[inner], fields);
  if (fields.size() > kSrsranFields.size() * 10)
    Fail("{} fields are too many for srsRAN's metrics", fields.size());
  return fields;
}

// From 25.10, the gNB writes 0 for these if it has measured nothing. Before, it omitted them.
bool IsUnmeasured(const std::pair<std::string, std::string>& field) {
  const auto& [name, value] = field;
  return (name == "last_phr" || name.ends_with("ta_ns") || name.ends_with("_delay") ||
          name.ends_with("sch_distance")) &&
         value.find_first_not_of("-0.") == std::string::npos;
}

}  // namespace

bool IsSrsranField(std::string_view name) { return std::ranges::count(kSrsranFields, name) > 0; }

SrsranReader::SrsranReader(std::shared_ptr<TableLines> lines, std::span<const std::string> more)
    : lines_(std::move(lines)) {
  if (!lines_->is_growing()) ReadAhead();
  Header header;
  const auto add = [&](std::string_view name) {
    if (columns_.emplace(name, columns_.size()).second)
      header.columns.push_back({std::string(name)});
  };
  for (const std::string_view name : kSrsranFields) add(name);
  for (const std::string& name : more) add(name);
  for (const Row& row : rows_) {
    for (const Fields* fields : {&row.phone, row.cell.get(), row.report.get()}) {
      for (const auto& [name, value] : *fields) add(name);
    }
  }
  cells_.resize(columns_.size());
  Describe(lines_->name(), std::move(header));
}

void SrsranReader::ReadAhead() {
  constexpr size_t kSampleRows = 500;
  constexpr size_t kMostOtherReports = 1000;
  try {
    size_t reports = 0;
    while (rows_.size() < kSampleRows && (has_metrics_ || reports++ < kMostOtherReports) &&
           ReadReport()) {
    }
  } catch (const Error&) {
    if (rows_.empty()) throw;
    failure_ = std::current_exception();
  }
  if (!has_metrics_)
    Fail("{}: the only JSON that is read as a table is srsRAN's metrics, and this has no ue_list",
         lines_->name());
}

bool SrsranReader::ReadReport() {
  while (true) {
    const bool is_new_line = rest_.empty();
    if (is_new_line && !lines_->Next(rest_)) break;
    if (is_new_line && rest_.starts_with("\uFEFF")) rest_.remove_prefix(3);
    try {
      if (is_new_line) splitter_.StartLine(rest_);
      const std::optional<std::string> text = splitter_.Take(rest_);
      if (!text) continue;
      AddRows(*text);
      return true;
    } catch (const Error& error) {
      Fail("{}:{}: {}", lines_->name(), lines_->number(), error.what());
    } catch (const nlohmann::json::exception&) {
      Fail("{}:{}: the object that ends here is not valid JSON", lines_->name(), lines_->number());
    }
  }
  if (!lines_->is_growing() && !unfinished().empty())
    Fail("{}:{}: the last JSON object is cut off", lines_->name(), lines_->number());
  return false;
}

// Up to 25.04 a report is one cell, and each phone's values are in a ue_container. From 25.10 it
// has a list of cells. Reports of other layers have no phones, and give no rows.
void SrsranReader::AddRows(const std::string& text) {
  const nlohmann::json report = ParseJson(text);
  const auto of_report = std::make_shared<const Fields>(ScalarsOf(report, "cell_metrics"));
  const auto add_cell = [&](const nlohmann::json& cell) {
    const auto values_of = [&](const nlohmann::json& object, const char* inner) {
      Fields fields = ScalarsOf(object, inner);
      for (auto& field : fields) {
        if (&cell != &report && IsUnmeasured(field)) field.second.clear();
      }
      return fields;
    };
    const auto phones = cell.find("ue_list");
    has_metrics_ |= phones != cell.end() || cell.contains("cell_metrics");
    if (phones == cell.end() || !phones->is_array()) return;
    const auto of_cell = std::make_shared<const Fields>(values_of(cell, "cell_metrics"));
    for (const nlohmann::json& phone : *phones) {
      Fields fields = values_of(phone, "ue_container");
      if (!fields.empty())
        rows_.push_back({of_report, of_cell, std::move(fields), lines_->number()});
    }
  };
  add_cell(report);
  if (const auto cells = report.find("cells"); cells != report.end() && cells->is_array()) {
    for (const nlohmann::json& cell : *cells) add_cell(cell);
  }
}

bool SrsranReader::Next() {
  while (rows_.empty()) {
    if (failure_) std::rethrow_exception(failure_);
    if (!ReadReport()) return false;
  }
  const Row row = std::move(rows_.front());
  rows_.pop_front();
  row_line_ = row.line;
  for (std::string& cell : cells_) cell.clear();
  for (const Fields* fields : {row.report.get(), row.cell.get(), &row.phone}) {
    for (const auto& [name, value] : *fields) {
      if (const auto found = columns_.find(name); found != columns_.end())
        cells_[found->second] = value;
    }
  }
  return true;
}

std::string SrsranReader::WhereIsRow() const { return fmt::format("{}:{}", name(), row_line_); }

}  // namespace neuropulse
