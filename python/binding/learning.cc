#include "binding.h"

namespace neuropulse::python {
namespace {

// A file rounds the importances. Going through its bytes makes later lessons the same, whether or
// not the model was saved or pickled in between.
Model AsStored(const Model& model) { return Model::Parse(model.Serialize(), "the new model"); }

nb::tuple Fit(const Source& source, std::string_view preset, std::string_view settings,
              std::vector<std::string> ignore, std::vector<std::string> numeric,
              std::vector<std::string> categorical, uint64_t seed, size_t threads) {
  std::vector<std::string> reasons;
  std::vector<double> history;
  TrainOptions options{.columns = {std::move(ignore), std::move(numeric), std::move(categorical)},
                       .settings = ParseSettings(settings, "settings", Preset(preset)),
                       .seed = seed,
                       .threads = threads};
  options.on_input = [&](const InputSummary& summary) {
    for (const ColumnUse& column : summary.columns) reasons.push_back(Printable(column.reason));
    reasons.pop_back();  // The label's.
  };
  options.on_round = [&](const Round& round) {
    history.insert(history.end(),
                   {round.training_loss, round.validation_loss, round.validation_accuracy});
  };
  const Model model = Call(source, [&](const Input& input, const ProgressCallback& progress) {
    options.progress = progress;
    return AsStored(Train(input, options));
  });
  return nb::make_tuple(model, reasons, ToNumpy(history, {history.size() / 3, 3}));
}

nb::tuple Teach(const Model& model, const Source& source, const std::string& method,
                std::optional<double> strength, bool force, uint64_t seed, size_t threads) {
  const LearnResult result =
      Call(source, [&](const Input& input, const ProgressCallback& progress) {
        LearnResult learned = Learn(model, input,
                                    {.method = method,
                                     .strength = strength,
                                     .force = force,
                                     .seed = seed,
                                     .threads = threads,
                                     .progress = progress});
        if (learned.model) learned.model = AsStored(*learned.model);
        return learned;
      });
  return nb::make_tuple(result.model, ToJson(result.report));
}

nb::tuple SetThreshold(const Model& model, const Source& source, std::optional<double> false_alarms,
                       bool force, size_t threads) {
  const CalibrateResult result =
      Call(source, [&](const Input& input, const ProgressCallback& progress) {
        return Calibrate(model, input, {false_alarms, threads, progress, force});
      });
  return nb::make_tuple(result.model, ToJson(result.report));
}

}  // namespace

void BindLearning(nb::module_& module) {
  module.def("train", Fit);
  module.def("learn", Teach, nb::arg(), nb::arg(), nb::arg(), nb::arg().none(), nb::arg(),
             nb::arg(), nb::arg());
  module.def("calibrate", SetThreshold, nb::arg(), nb::arg(), nb::arg().none(), nb::arg(),
             nb::arg());
}

}  // namespace neuropulse::python
