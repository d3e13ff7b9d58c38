// What the parts of the module `neuropulse._core` share. `_core.pyi` describes it.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "neuropulse/neuropulse.h"
#include "outputs/report.h"

namespace neuropulse::python {

namespace nb = nanobind;

// Files, or a frame with the arrays that it points into.
struct Source {
  Input input;
  std::optional<DataFrame> frame = {};
  nb::ndarray<const float, nb::ndim<2>, nb::device::cpu> cells = {};
  nb::ndarray<const float, nb::ndim<1>, nb::device::cpu> labels = {};
};

using Work = std::function<void(const Input&, const ProgressCallback&)>;

// Runs `work` without the GIL. Ctrl-C ends it, and its warnings become Python's.
void RunWork(const Source& source, const Work& work);

// The same for a function with a result.
template <typename Function>
auto Call(const Source& source, const Function& function) {
  std::optional<decltype(function(source.input, ProgressCallback()))> result;
  RunWork(source, [&](const Input& input, const ProgressCallback& progress) {
    result.emplace(function(input, progress));
  });
  return std::move(result).value();  // NOLINT(bugprone-unchecked-optional-access)
}

// A message of the library's, with Python's names for the options.
std::string ForPython(std::string_view message);

// Makes no copy. With no shape, it is a vector.
template <typename T>
nb::object ToNumpy(std::vector<T> values, std::vector<size_t> shape = {}) {
  if (shape.empty()) shape = {values.size()};
  auto* kept = new std::vector<T>(std::move(values));
  const nb::capsule owner(kept,
                          [](void* own) noexcept { delete static_cast<std::vector<T>*>(own); });
  return nb::ndarray<nb::numpy, T>(kept->data(), shape.size(), shape.data(), owner).cast();
}

// The classes, the scores and the alerts.
nb::tuple ToNumpy(std::span<const Verdict> verdicts);

void BindSources(nb::module_& module);
void BindLearning(nb::module_& module);
void BindScoring(nb::module_& module);
void BindTraffic(nb::module_& module);

}  // namespace neuropulse::python
