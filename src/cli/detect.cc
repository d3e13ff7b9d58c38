#include <memory>

#include "cli/commands.h"
#include "cli/options.h"
#include "cli/progress_bar.h"
#include "neuropulse/report.h"

namespace neuropulse::cli {
namespace {

struct DetectArguments {
  Input input;
  std::string model;
  std::string format;
  std::string output = "-";
  bool reasons = false;
  size_t threads = 0;
};

void RunDetect(const DetectArguments& args) {
  std::vector<std::string> inputs = args.input.files;
  inputs.push_back(args.model);
  OutputFile output(args.output, inputs);
  DetectFormat format = args.reasons ? DetectFormat::kCsvWithReasons : DetectFormat::kCsv;
  if (args.format == "text" || (args.format.empty() && !args.reasons)) format = DetectFormat::kText;
  ProgressBar bar;
  WriteDetections(
      Model::Load(args.model), args.input, format, output,
      {args.threads, format == DetectFormat::kText ? bar.Callback() : bar.CallbackBeside(output)});
}

}  // namespace

void AddDetect(CLI::App& app) {
  const auto args = std::make_shared<DetectArguments>();
  CLI::App& command = AddCommand(app, "detect", "Find intrusions in tables",
                                 "detect today.csv.gz -m flows.model --format csv -o verdicts.csv");
  AddInputOptions(command, args->input);
  AddModelOption(command, args->model);
  command.add_option("--format", args->format, "A summary (default), or a line for each record")
      ->check(CLI::IsMember({"text", "csv"}))
      ->option_text("text|csv");
  AddResultOption(command, args->output);
  command.add_flag("--reasons", args->reasons,
                   "Write CSV, with the reasons for every alert (slower)");
  AddThreadsOption(command, args->threads);
  command.callback([args] { RunDetect(*args); });
}

}  // namespace neuropulse::cli
