// Reading what pipelines have stored, which takes no lock. Failures throw Error.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/columns.h"
#include "sources/read_history.h"
#include "store/database.h"

namespace neuropulse {

// These are the pages whose names match `pattern`, in which * is any text, as they were put.
void ReadContext(Database& database, int64_t pipeline, const std::string& pattern,
                 const PageSink& sink);
ReadHistory ReadMarks(Database& database, int64_t pipeline);
// Those that have a context, rising. That of `detect` is 0.
std::vector<int64_t> StoredPipelines(Database& database);

}  // namespace neuropulse
