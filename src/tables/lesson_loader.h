// Reads tables into memory for a model that exists.
#pragma once

#include "base/records.h"
#include "tables/table_records.h"

namespace neuropulse {

// The schema is the source's, with any new classes after its own. Throws Error if there are no
// rows.
Dataset LoadRecords(TableRecords& source);

// Adds to the schema the unseen categories that `source` found in `data`, as far as there is room.
// Returns the columns that had too little.
std::vector<std::string> AdoptCategories(const RecordSource& source, Dataset& data);

}  // namespace neuropulse
