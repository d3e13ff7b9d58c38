#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/records.h"
#include "io/text.h"
#include "tables/labels.h"
#include "tables/table_sequence.h"

namespace neuropulse {

// Streams tables as records of a known schema. Columns are found by name.
class TableRecords : public RecordSource {
 public:
  enum Labelling : uint8_t { kUnlabelled, kLabelled };

  TableRecords(const Input& input, const Schema& schema, Labelling labelling,
               const ProgressCallback& progress = {});
  TableRecords(const TableRecords&) = delete;
  TableRecords& operator=(const TableRecords&) = delete;

  bool Next(std::span<float> record, uint16_t& label) override;

  // The schema's classes, then any others that have been read.
  std::vector<std::string> Classes() const { return labels_.Names(); }
  std::string name() const { return tables_.name(); }

 private:
  void Start(const TableReader& table, const std::string& label);
  float Value(TableReader& table, size_t feature);
  void WarnOfUnknownCategories() const;

  const Schema& schema_;
  bool labelled_;
  std::vector<TextMap<float>> categories_;
  std::vector<size_t> unknown_cells_;  // For each feature.
  size_t rows_ = 0;
  std::vector<size_t> columns_;
  Labels labels_;
  TableSequence tables_;
};

}  // namespace neuropulse
