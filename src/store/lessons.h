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

void AddLesson(Database& database, const std::vector<std::string>& files, const std::string& csv,
               const std::string& model_file);

}  // namespace neuropulse
