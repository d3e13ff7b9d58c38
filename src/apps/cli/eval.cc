#include <memory>
#include <optional>

#include "apps/cli/commands.h"
#include "apps/cli/options.h"
#include "apps/cli/progress_bar.h"
#include "outputs/report.h"

namespace neuropulse::cli {

void AddEval(CLI::App& app) {
  struct Arguments {
    Input input;
    std::string model;
    std::string report;
    bool json = false;
    size_t threads = 0;
    EngineKind engine = EngineKind::kFast;
    EnergyOptions energy;
  };
  const auto args = std::make_shared<Arguments>();
  CLI::App& command = AddCommand(app, "eval", "Measure a model on labelled flow logs or tables",
                                 "eval KDDTest+.txt -m nsl.model --report nsl.html");
  AddInputOptions(command, args->input);
  AddModelOption(command, args->model);
  AddLabelOptions(command, args->input);
  AddEngineOption(command, args->engine);
  AddEnergyOptions(command, args->energy);
  AddJsonFlag(command, args->json);
  command.add_option("--report", args->report, "Also write the results as a page, with charts")
      ->type_name("FILE.html");
  AddThreadsOption(command, args->threads);
  command.callback([args] {
    std::optional<OutputFile> report;
    if (!args->report.empty()) {
      std::vector<std::string> taken = args->input.files;
      taken.push_back(args->model);
      if (report.emplace(args->report, taken).is_standard_output())
        throw CLI::ValidationError(
            "--report needs a file, since the results go to standard output");
    }
    ProgressBar bar;
    const Evaluation evaluation = Evaluate(LoadModel(args->model), args->input,
                                           {args->threads, bar.Callback(), args->engine});
    if (report) {
      report->Write(ToHtml(evaluation, args->input.files, args->energy));
      report->Commit();
    }
    Print(args->json ? ToJson(evaluation, args->energy) : ToText(evaluation, args->energy));
  });
}

}  // namespace neuropulse::cli
