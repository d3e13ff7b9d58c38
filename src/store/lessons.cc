#include "store/lessons.h"

#include <thread>

#include "io/text.h"
#include "store/compression.h"
#include "store/stored_json.h"

namespace neuropulse {

void LockLessons(Database& database) {
  constexpr int64_t kAboveAnyPipeline = int64_t{1} << 40;
  while (!database.TryLock(kAboveAnyPipeline))
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
}

std::string SiteModelFile(Database& database) {
  std::string file;
  database.Query("SELECT file FROM site_model",
                 [&](SQLite::Statement& row) { file = row.getColumn(0).getString(); });
  return file;
}

std::string LessonCsv(const Dataset& lesson) {
  const std::vector<Feature>& features = lesson.schema.features;
  std::string csv = "label";
  for (const Feature& feature : features) csv += ',' + CsvCell(feature.name);
  for (size_t row = 0; row < lesson.labels.size(); ++row) {
    csv += '\n' + CsvCell(lesson.schema.classes[lesson.labels[row]]);
    for (size_t i = 0; i < features.size(); ++i)
      csv += ',' + CsvCell(features[i], lesson.columns[i][row]);
  }
  return csv + '\n';
}

void AddLesson(Database& database, const std::vector<std::string>& files,
               const LessonRecords& records, const std::string& model_file) {
  database.Transact([&] {
    database.Run("INSERT INTO lessons VALUES (NULL, ?, ?, ?, ?)", TimeOfDay().count(), Dump(files),
                 Database::Blob{Compress(records.flows)},
                 Database::Blob{Compress(records.relations)});
    database.Run("DELETE FROM site_model");
    database.Run("INSERT INTO site_model SELECT max(number), ? FROM lessons",
                 Database::Blob{model_file});
  });
}

}  // namespace neuropulse
