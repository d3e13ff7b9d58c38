#include "binding.h"

namespace neuropulse::python {
namespace {

using Words = std::vector<std::string>;

Source OfFiles(const std::vector<std::filesystem::path>& paths, const std::string& label,
               const std::string& benign, std::string_view decimal) {
  Source source{{.files = {paths.begin(), paths.end()}, .label = label, .benign = benign}};
  if (!decimal.empty())
    source.input.decimal = decimal == "point" ? Decimal::kPoint : Decimal::kComma;
  return source;
}

Source OfCells(const decltype(Source::cells)& cells, const Words& names, std::vector<Words> words,
               const std::vector<bool>& nominal) {
  if (names.size() != cells.shape(1) || words.size() != names.size() ||
      nominal.size() != names.size())
    throw nb::value_error("the columns and their descriptions differ in number");
  DataFrame frame{.name = "X", .rows = cells.shape(0)};
  for (size_t i = 0; i < names.size(); ++i) {
    frame.columns.push_back({names[i], cells.data() + static_cast<int64_t>(i) * cells.stride(1),
                             cells.stride(0), std::move(words[i]), nominal[i]});
  }
  return {.input = {}, .frame = std::move(frame), .cells = cells};
}

void SetLabels(Source& source, const decltype(Source::labels)& labels, const std::string& name,
               Words classes, const std::string& benign) {
  if (!source.frame || labels.shape(0) != source.frame->rows)
    throw nb::value_error("there must be one label for each row");
  source.labels = labels;
  source.frame->labels = {name, labels.data(), labels.stride(0), std::move(classes)};
  source.input.benign = benign;
}

nb::tuple ToTuple(StoredTable::Column column) {
  return nb::make_tuple(column.name, ToNumpy(std::move(column.cells)), column.words,
                        column.nominal);
}

nb::tuple ReadColumns(const Source& source, const Words& keep) {
  StoredTable table = Call(source, [&](const Input& input, const ProgressCallback& progress) {
    return ReadTable(input, keep, progress);
  });
  nb::list columns;
  for (StoredTable::Column& column : table.columns) columns.append(ToTuple(std::move(column)));
  return nb::make_tuple(columns,
                        table.labels ? nb::object(ToTuple(std::move(*table.labels))) : nb::none());
}

}  // namespace

void BindSources(nb::module_& module) {
  nb::class_<Source>(module, "Source")
      .def_static("of_files", OfFiles)
      .def_static("of_cells", OfCells)
      .def("set_labels", SetLabels);
  module.def("read_table", ReadColumns);
  module.def("label_key", LabelKey);
}

}  // namespace neuropulse::python
