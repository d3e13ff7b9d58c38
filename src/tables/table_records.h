#pragma once

#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "base/records.h"
#include "io/text.h"
#include "tables/labels.h"
#include "tables/table_sequence.h"

namespace neuropulse {

// Streams tables as records of a known schema. Columns are found by name.
class TableRecords : public RecordSource {
 public:
  enum Labelling : uint8_t {
    kUnlabelled,
    kLabelled,
    kLesson,  // Labelled, by a user who could also have given one class to all rows.
    kBenignUnlessLabelled,
  };

  TableRecords(const Input& input, const Schema& schema, Labelling labelling,
               const ProgressCallback& progress = {});
  // For a growing table, without labels. Next() can go on after its end, or a bad row.
  TableRecords(std::shared_ptr<Table> table, const Schema& schema);
  TableRecords(const TableRecords&) = delete;
  TableRecords& operator=(const TableRecords&) = delete;

  bool Next(std::span<float> record, uint16_t& label) override;
  std::string UnseenCategory(size_t feature, float value) const override;

  // Stops the warning about a column whose values the schema hardly knows.
  void ExpectNewCategories() { expects_new_ = true; }
  // Adds the class if it is new.
  uint16_t ClassNamed(const std::string& name) { return labels_.Named(name, "--as"); }

  // The schema's classes, then any others that have been read.
  std::vector<std::string> Classes() const { return labels_.Names(); }
  std::string name() const { return tables_.name(); }
  const Schema& schema() const { return schema_; }

 private:
  void IndexCategories();
  void Start(const Table& table, const std::string& label);
  float Value(Table& table, size_t feature);
  float AddUnseen(size_t feature, std::string_view key);
  void WarnOfUnknownCategories() const;

  const Schema& schema_;
  Labelling labelling_;
  bool labelled_ = false;                         // The current file.
  std::vector<TextMap<float>> categories_;        // With the unseen ones.
  std::vector<std::vector<std::string>> unseen_;  // For each feature, in order of appearance.
  mutable std::mutex unseen_mutex_;
  std::vector<size_t> unknown_cells_;  // For each feature.
  bool expects_new_ = false;
  size_t rows_ = 0;
  std::vector<size_t> columns_;
  // Each feature is in one of these.
  std::vector<std::pair<size_t, Table::Numbers>> in_memory_;
  std::vector<size_t> to_parse_;
  Labels labels_;
  TableSequence tables_;
};

}  // namespace neuropulse
