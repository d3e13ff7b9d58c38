#include "neuropulse/learn.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <memory>

#include "apps/cli/commands.h"
#include "apps/cli/model_update.h"
#include "apps/cli/options.h"
#include "apps/cli/progress_bar.h"
#include "neuropulse/error.h"
#include "outputs/report.h"

namespace neuropulse::cli {
namespace {

struct LearnArguments {
  Input input;
  LearnOptions options;
  std::string model;
  std::string output;
  std::string state;
  bool json = false;
};

void RunLearn(const LearnArguments& args) {
  if (args.output.empty() && args.state.empty()) throw CLI::RequiredError("--output or --state");
  std::optional<ModelUpdate> update;
  if (args.state.empty()) update.emplace(args.model, args.output, args.input);
  ProgressBar bar;
  LearnOptions options = args.options;
  options.progress = bar.Callback();
  const auto [model, report] = update ? Learn(update->start(), args.input, options)
                                      : LearnAtSite(args.state, args.input, options);
  if (model && update) update->Save(*model);
  const std::string text = args.json ? ToJson(report) : ToText(report);
  update ? PrintBeside(update->output(), text) : Print(text);
  if (model) std::ranges::for_each(report.warnings, args.input.warn);
  if (report.objections.empty()) return;
  const std::string harm = fmt::format("{}", fmt::join(report.objections, "; "));
  if (!model) {
    throw Error(
        fmt::format("nothing was written, because the lesson does harm: {}. Check its labels, "
                    "or keep it with --force",
                    harm));
  }
  args.input.warn("the lesson was forced: " + harm);
}

void AddHostOption(CLI::App& command, LearnOptions& options) {
  const auto read = [&options](const std::string& text) {
    options.host = Address::Parse(text);
    if (!options.host) throw CLI::ValidationError("--host", text + " is not an IP address");
  };
  command
      .add_option_function<std::string>("--host", read,
                                        "Only the flows from this host; if none, those to it")
      ->option_text("ADDRESS");
}

// A mistyped address must not pass for a name.
void AddTargetOption(CLI::App& command, LearnOptions& options) {
  const auto read = [&options](const std::string& text) {
    options.target = Address::Parse(text);
    if (options.target) return;
    if (text.find_first_not_of("0123456789.") == std::string::npos ||
        text.find_first_of(":/* ") != std::string::npos)
      throw CLI::ValidationError("--target", text + " is not an IP address or a name");
    options.target_name = text;
  };
  command
      .add_option_function<std::string>("--target", read,
                                        "Only the flows to this host, or for this name or domain")
      ->option_text("ADDRESS|NAME");
}

}  // namespace

void AddLearn(CLI::App& app) {
  const auto args = std::make_shared<LearnArguments>();
  LearnOptions& options = args->options;
  CLI::App& command =
      AddCommand(app, "learn", "Teach a model new attacks, or correct its false alarms",
                 "learn capture.pcap --as worm --host 10.0.0.7 -o site.model");
  AddInputOptions(command, args->input);
  AddModelOption(command, args->model, kStartOfUpdate);
  AddNewModelOption(command, args->output);
  command.get_option("--output")->required(false);
  AddStateOption(command, args->state, "In place of both, the site's store that keeps the lesson")
      ->excludes("--model")
      ->excludes("--output");
  AddLabelOptions(command, args->input);
  command.add_option("--as", options.as_class, "Class of every row; benign corrects false alarms")
      ->check([](const std::string& name) { return name.empty() ? "the class needs a name" : ""; })
      ->excludes("--label")
      ->option_text("CLASS");
  AddHostOption(command, options);
  AddTargetOption(command, options);
  command.add_option("--port", options.port, "Only the flows to this port")
      ->check(CLI::Range(0, 65535))
      ->option_text("N");
  AddHomeOption(command, options.home);
  command.add_flag("--force", options.force,
                   "Go on even if old classes get worse, or a name looks misspelt");
  command
      .add_option(
          "--method", options.method,
          fmt::format("{} (default), or to compare: {}", kLearningMethods[0],
                      fmt::join(kLearningMethods.begin() + 1, kLearningMethods.end(), ", ")))
      ->check(
          CLI::IsMember(std::vector<std::string>(kLearningMethods.begin(), kLearningMethods.end())))
      ->option_text("NAME");
  command.add_option("--strength", options.strength, "Weight of the method's penalty on change")
      ->check(CLI::NonNegativeNumber)
      ->option_text("LAMBDA");
  AddSeedOption(command, options.seed);
  AddJsonFlag(command, args->json);
  AddThreadsOption(command, options.threads);
  command.callback([args] { RunLearn(*args); });
}

}  // namespace neuropulse::cli
