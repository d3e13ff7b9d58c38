#include "neuropulse/learn.h"

#include <fmt/format.h>

#include <memory>

#include "apps/cli/commands.h"
#include "apps/cli/options.h"
#include "apps/cli/progress_bar.h"
#include "outputs/report.h"

namespace neuropulse::cli {
namespace {

struct TrainArguments {
  Input input;
  TrainOptions options;
  std::string output;
  std::string preset = "edge";
  std::string config;
  std::string kind;
  std::string model;
  std::string names;
  std::optional<double> budget;
  bool verbose = false;
};

size_t LessonsIn(const std::string& path) {
  try {
    return Model::Load(path).Info().lessons.size();
  } catch (const Error&) {
    return 0;
  }
}

void RunTrain(const TrainArguments& args) {
  TrainOptions options = args.options;
  options.is_traffic =
      args.kind.empty() ? IsTraffic(args.input.files.front()) : args.kind == "traffic";
  const ColumnOptions& columns = options.columns;
  if (options.is_traffic &&
      !(columns.ignore.empty() && columns.numeric.empty() && columns.categorical.empty())) {
    throw CLI::ValidationError(
        "--ignore, --numeric and --categorical are for tables; to read a log as one, add --input "
        "table");
  }
  const bool is_relations = args.kind == "relations";
  if (!options.is_traffic && !is_relations && !options.private_files.empty())
    throw CLI::ValidationError("--private is for flow logs and relations");
  if (!is_relations && !(args.model.empty() && args.names.empty()))
    throw CLI::ValidationError("--model and --names are for --input relations");
  options.settings = (is_relations         ? RelationPreset
                      : options.is_traffic ? TrafficPreset
                                           : Preset)(args.preset);
  std::vector<std::string> inputs = args.input.files;
  inputs.insert(inputs.end(), options.private_files.begin(), options.private_files.end());
  if (!args.config.empty()) {
    options.settings = LoadSettings(args.config, options.settings);
    inputs.push_back(args.config);
  }
  double& budget = options.settings.alerts.false_alarms;
  budget = args.budget.value_or(budget);
  OutputFile output(args.output, inputs);
  if (output.ReplacesContent() && LessonsIn(args.output) > 0)
    Warn(args.output + " has lessons, which the new model will not know");
  ProgressBar bar;
  const auto say = [&](const std::string& text) {
    bar.Clear();
    fmt::print(stderr, "{}", text);
  };
  options.progress = bar.Callback();
  options.on_input = [&](const InputSummary& summary) { say(ToText(summary)); };
  if (args.verbose) options.on_round = [&](const Round& round) { say(ToText(round)); };
  const Model model = is_relations
                          ? TrainRelations(LoadModel(args.model), args.input, args.names, options)
                          : Train(args.input, options);
  output.Lock([&] { say("Waiting for another run that writes this model.\n"); });
  SaveModel(model, output);
  if (is_relations) return;
  const ModelInfo info = model.Info();
  say(ToText(info.training) + ThresholdText(info));
}

}  // namespace

void AddTrain(CLI::App& app) {
  const auto args = std::make_shared<TrainArguments>();
  CLI::App& command = AddCommand(app, "train", "Train a model on labelled tables or flow logs",
                                 "train flows.csv --label attack --ignore site -o flows.model");
  AddInputOptions(command, args->input, "CSV, TSV or ARFF, or a Zeek or Argus log");
  AddNewModelOption(command, args->output);
  AddLabelOptions(command, args->input);
  command
      .add_option("--input", args->kind,
                  "What the files are (default: by content; a pipe is a table)")
      ->check(CLI::IsMember({"table", "traffic", "relations"}))
      ->option_text("table|traffic|relations");
  AddModelOption(command, args->model,
                 "the built-in one; for relations, it gives the flow network");
  AddNamesOption(command, args->names);
  command
      .add_option("--private", args->options.private_files,
                  "A log to train on, of which the model keeps no row")
      ->allow_extra_args(false)
      ->type_name("FILE");
  const auto add_list = [&](const char* name, std::vector<std::string>& list, const char* help) {
    command.add_option(name, list, help)
        ->delimiter(',')
        ->allow_extra_args(false)
        ->option_text("A,B");
  };
  add_list("--ignore", args->options.columns.ignore, "Columns to leave out");
  add_list("--numeric", args->options.columns.numeric, "Columns to use as numbers");
  add_list("--categorical", args->options.columns.categorical, "Columns to use as categories");
  command.add_option("--preset", args->preset, "Settings to start from (default: edge)")
      ->check(CLI::IsMember({"edge", "paper"}))
      ->option_text("edge|paper");
  command.add_option("--config", args->config, "Settings that replace the preset's")
      ->type_name("FILE.toml");
  AddBudgetOption(command, args->budget, "1%, or 0.01% for traffic");
  AddSeedOption(command, args->options.seed);
  AddThreadsOption(command, args->options.threads);
  command.add_flag("-v,--verbose", args->verbose, "Print the losses after each round");
  command.callback([args] { RunTrain(*args); });
}

}  // namespace neuropulse::cli
