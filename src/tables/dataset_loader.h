#pragma once

#include <string>
#include <vector>

#include "base/records.h"
#include "neuropulse/input.h"

namespace neuropulse {

// Reads labelled tables into memory, and says in `summary` what each column was taken for. The
// first file sets the columns. Throws Error.
Dataset LoadTables(const Input& input, const ColumnOptions& options, InputSummary& summary,
                   const ProgressCallback& progress = {});

}  // namespace neuropulse
