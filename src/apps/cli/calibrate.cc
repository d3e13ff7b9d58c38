#include <algorithm>
#include <memory>

#include "apps/cli/commands.h"
#include "apps/cli/model_update.h"
#include "apps/cli/options.h"
#include "apps/cli/progress_bar.h"
#include "neuropulse/error.h"
#include "outputs/report.h"

namespace neuropulse::cli {

void AddCalibrate(CLI::App& app) {
  struct Arguments {
    Input input;
    CalibrateOptions options;
    std::string model;
    std::string output;
    bool json = false;
  };
  const auto args = std::make_shared<Arguments>();
  CLI::App& command = AddCommand(
      app, "calibrate", "Set the alert threshold from a site's own benign traffic or records",
      "calibrate quiet-day.log -o site.model --false-alarms 0.005%");
  AddInputOptions(command, args->input);
  AddModelOption(command, args->model, kStartOfUpdate);
  AddNewModelOption(command, args->output);
  AddBudgetOption(command, args->options.false_alarms, "the model's");
  AddLabelOptions(command, args->input);
  AddHomeOption(command, args->options.home);
  command.add_flag("--force", args->options.force, "Write the model even if it hides attacks");
  AddJsonFlag(command, args->json);
  AddThreadsOption(command, args->options.threads);
  command.callback([args] {
    ModelUpdate update(args->model, args->output, args->input);
    ProgressBar bar;
    CalibrateOptions options = args->options;
    options.progress = bar.Callback();
    const auto [model, report] = Calibrate(update.start(), args->input, options);
    if (model) update.Save(*model);
    PrintBeside(update.output(), args->json ? ToJson(report) : ToText(report));
    std::ranges::for_each(report.warnings, args->input.warn);
    if (report.objections.empty()) return;
    const std::string& harm = report.objections.front();
    if (!model) throw Error("nothing was written, because " + harm + ". --force keeps it");
    args->input.warn(harm);
  });
}

}  // namespace neuropulse::cli
