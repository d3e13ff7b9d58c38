// Which files to read, and what was found in them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace neuropulse {

enum class Decimal : uint8_t { kAuto, kPoint, kComma };

struct DataFrame;

struct Input {
  std::vector<std::string> files;  // "-" is standard input.
  Decimal decimal = Decimal::kAuto;
  // For the calls that read labels. Empty means the defaults of docs/tables.md.
  std::string label = {};
  std::string benign = {};
  // Told of input that can be read, but is probably not what was meant. It may quote the input.
  std::function<void(const std::string&)> warn = {};
  const DataFrame* frame = nullptr;  // For a model of tables, in place of the files.
};

// Overrides, by name, what training takes a column for.
struct ColumnOptions {
  std::vector<std::string> ignore;
  std::vector<std::string> numeric;
  std::vector<std::string> categorical;
};

struct ColumnUse {
  enum Role : uint8_t { kNumeric, kCategorical, kLabel, kLeftOut };
  std::string name;
  Role role = kNumeric;
  std::string reason;  // Why it is left out.
};

struct ClassCount {
  std::string name;
  size_t rows = 0;
};

struct InputSummary {
  std::string layout;  // The public data set that was recognised, if any.
  std::vector<ColumnUse> columns;
  std::vector<ClassCount> classes;  // Benign first.
  size_t flows = 0;                 // Of traffic. Its rows are a sample of those with a label.
  size_t unlabelled_flows = 0;
};

struct Progress {
  std::string_view stage;  // Empty if there is no news, and the call is only a chance to cancel.
  double fraction = 0;     // Of this stage.
  std::string_view note;
};

// May be called from any thread, one call at a time. To cancel the work, throw from it.
using ProgressCallback = std::function<void(const Progress&)>;

}  // namespace neuropulse
