#include "binding.h"

namespace neuropulse::python {
namespace {

void BindError(nb::module_& module) {
  const nb::object error = nb::steal(PyErr_NewExceptionWithDoc(
      "neuropulse.Error", "A bad file, frame or setting.", PyExc_ValueError, nullptr));
  module.attr("Error") = error;
  nb::register_exception_translator(
      [](const std::exception_ptr& thrown, void* type) {
        try {
          std::rethrow_exception(thrown);
        } catch (const Error& failure) {
          PyErr_SetString(static_cast<PyObject*>(type), ForPython(failure.what()).c_str());
        }
      },
      error.inc_ref().ptr());
}

void BindModel(nb::module_& module) {
  using Unlocked = nb::call_guard<nb::gil_scoped_release>;
  nb::class_<Model>(module, "Model")
      .def_static(
          "load", [](const std::filesystem::path& path) { return Model::Load(path); }, Unlocked())
      .def_static("built_in", &Model::BuiltIn)
      .def(
          "save", [](const Model& model, const std::filesystem::path& path) { model.Save(path); },
          Unlocked())
      .def("info", [](const Model& model) { return ToJson(model.Info()); })
      .def_prop_ro("is_traffic", &Model::is_traffic)
      .def("__getstate__",
           [](const Model& model) {
             const std::string bytes = model.Serialize();
             return nb::bytes(bytes.data(), bytes.size());
           })
      .def("__setstate__", [](Model& model, const nb::bytes& bytes) {
        new (&model) Model(Model::Parse({bytes.c_str(), bytes.size()}, "the pickle"));
      });
}

}  // namespace
}  // namespace neuropulse::python

NB_MODULE(_core, module) {
  namespace np = neuropulse::python;
  using neuropulse::EngineKind;
  nanobind::set_leak_warnings(false);  // At exit, other packages may still hold a model.
  module.attr("VERSION") = NEUROPULSE_VERSION;
  nanobind::enum_<EngineKind>(module, "Engine")
      .value("fast", EngineKind::kFast)
      .value("full", EngineKind::kFull)
      .value("float", EngineKind::kFloat);
  for (const auto bind : {np::BindError, np::BindModel, np::BindSources, np::BindLearning,
                          np::BindScoring, np::BindTraffic})
    bind(module);
}
