// What to read, from files or from memory, and what was found in it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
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

  bool operator==(const ClassCount&) const = default;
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

// A view of the caller's columns, for Input::frame. Its cells mean what those of a file would.
struct DataFrame {
  struct Column {
    std::string name;
    const float* cells = nullptr;  // NaN is a missing value.
    std::ptrdiff_t stride = 1;     // Floats from one row to the next.
    // If there are any, a cell is an index into them, and any other cell is missing.
    std::vector<std::string> words = {};
    bool nominal = false;  // It is categorical, even if its words are numbers.
  };

  std::string name = "the frame";  // For messages, which count its rows from 0.
  size_t rows = 0;
  std::vector<Column> columns = {};
  std::optional<Column> labels = {};
};

struct StoredTable {
  // As in a DataFrame.
  struct Column {
    std::string name;
    std::vector<double> cells = {};
    std::vector<std::string> words = {};
    bool nominal = false;
  };

  std::vector<Column> columns;
  std::optional<Column> labels;  // With the classes that training would give them.
};

// Reads files, without the columns whose names mark them as identifiers or answers, unless they are
// in `keep`. Throws Error for bad input.
StoredTable ReadTable(const Input& input, const std::vector<std::string>& keep = {},
                      const ProgressCallback& progress = {});

// Labels with the same key are one class.
std::string LabelKey(std::string_view label);

}  // namespace neuropulse
