// The lessons in a site's store. They belong to no pipeline, and are never pruned.
#pragma once

#include <string>
#include <vector>

#include "base/records.h"
#include "store/database.h"

namespace neuropulse {

// Waits until no other process is teaching this store, and keeps them out from then on.
void LockLessons(Database& database);

// The file of the model that all lessons so far have given, or nothing before the first.
std::string SiteModelFile(Database& database);

// As CSV, with the names of the features, the categories and the classes.
std::string LessonCsv(const Dataset& lesson);

// What LessonCsv gave for each network. It is empty for one that the lesson left alone.
struct LessonRecords {
  std::string flows;
  std::string relations;
};

void AddLesson(Database& database, const std::vector<std::string>& files,
               const LessonRecords& records, const std::string& model_file);

}  // namespace neuropulse
