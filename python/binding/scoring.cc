#include "binding.h"

namespace neuropulse::python {
namespace {

template <typename T>
nb::dict ToDict(Arrays<T> arrays) {
  nb::dict named;
  for (Array<T>& array : arrays)
    named[array.name.c_str()] = ToNumpy(std::move(array.values), array.shape);
  return named;
}

template <auto Probe>
nb::dict Inspect(const Model& model, const Source& source) {
  return ToDict(Call(source, [&](const Input& input, const ProgressCallback& progress) {
    return Probe(model, input, progress);
  }));
}

nb::dict CountOperations(const Model& model, const Source& source, bool with_exits) {
  return ToDict(Call(source, [&](const Input& input, const ProgressCallback& progress) {
    return OperationCounts(model, input, with_exits, progress);
  }));
}

nb::tuple Score(const Model& model, const Source& source, EngineKind engine, size_t threads) {
  Predictions all = Call(source, [&](const Input& input, const ProgressCallback& progress) {
    return Predict(model, input, {threads, progress, engine});
  });
  return nb::make_tuple(ToNumpy(std::span<const Verdict>(all.verdicts)),
                        ToNumpy(std::move(all.logits)));
}

nb::list GiveReasons(const Model& model, const Source& source, EngineKind engine, size_t threads) {
  std::vector<Alert> alerts;
  RunWork(source, [&](const Input& input, const ProgressCallback& progress) {
    Explain(model, input, [&](const Alert& alert) { alerts.push_back(alert); },
            {threads, progress, engine});
  });
  nb::list rows;
  for (const Alert& alert : alerts) {
    for (const Reason& reason : alert.reasons)
      rows.append(nb::make_tuple(alert.row - 1, reason.feature, reason.value, reason.usual,
                                 reason.typical));
  }
  return rows;
}

std::string Measure(const Model& model, const Source& source, EngineKind engine, size_t threads,
                    const std::optional<std::filesystem::path>& report) {
  return Call(source, [&](const Input& input, const ProgressCallback& progress) {
    std::optional<OutputFile> page;
    if (report) page.emplace(*report);
    const Evaluation evaluation = Evaluate(model, input, {threads, progress, engine});
    if (page) {
      page->Write(ToHtml(evaluation, {}));
      page->Commit();
    }
    return ToJson(evaluation);
  });
}

nb::list HardwareConstants() {
  nb::list all;
  for (const Hardware& chip : KnownHardware())
    all.append(nb::make_tuple(chip.name, chip.add_pj, chip.mac_pj, chip.active_update_pj,
                              chip.idle_update_pj));
  return all;
}

}  // namespace

void BindScoring(nb::module_& module) {
  nb::enum_<TensorKind>(module, "TensorKind")
      .value("weights", TensorKind::kWeights)
      .value("hebbian", TensorKind::kHebbian)
      .value("fisher", TensorKind::kFisher)
      .value("path", TensorKind::kPath);
  module.def("predict", Score);
  module.def("explain", GiveReasons);
  module.def("evaluate", Measure, nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg().none());
  module.def("spikes", Inspect<Spikes>);
  module.def("rates", Inspect<FiringRates>);
  module.def("attention_weights", Inspect<AttentionWeights>);
  module.def("attention_inputs", Inspect<AttentionInputs>);
  module.def("operations", CountOperations);
  module.def("tensors",
             [](const Model& model, TensorKind kind) { return ToDict(Tensors(model, kind)); });
  module.def("hardware", HardwareConstants);
}

}  // namespace neuropulse::python
