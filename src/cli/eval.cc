#include <memory>

#include "cli/commands.h"
#include "cli/options.h"
#include "cli/progress_bar.h"
#include "neuropulse/report.h"

namespace neuropulse::cli {

void AddEval(CLI::App& app) {
  struct Arguments {
    Input input;
    std::string model;
    bool json = false;
    size_t threads = 0;
    EngineKind engine = EngineKind::kFast;
    EnergyOptions energy;
  };
  const auto args = std::make_shared<Arguments>();
  CLI::App& command = AddCommand(app, "eval", "Measure a model on labelled flow logs or tables",
                                 "eval KDDTest+.txt -m nsl.model --json");
  AddInputOptions(command, args->input);
  AddModelOption(command, args->model);
  AddLabelOptions(command, args->input);
  AddEngineOption(command, args->engine);
  AddEnergyOptions(command, args->energy);
  AddJsonFlag(command, args->json);
  AddThreadsOption(command, args->threads);
  command.callback([args] {
    ProgressBar bar;
    const Evaluation evaluation = Evaluate(LoadModel(args->model), args->input,
                                           {args->threads, bar.Callback(), args->engine});
    Print(args->json ? ToJson(evaluation, args->energy) : ToText(evaluation, args->energy));
  });
}

}  // namespace neuropulse::cli
