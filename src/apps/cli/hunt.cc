#include <memory>
#include <optional>

#include "apps/cli/commands.h"
#include "apps/cli/options.h"
#include "apps/cli/progress_bar.h"
#include "apps/watch/state_folder.h"
#include "io/text.h"
#include "outputs/report.h"

namespace neuropulse::cli {
namespace {

struct HuntArguments {
  Input input;
  HuntOptions options;
  std::string model;
  std::string memory;
  std::string output = "-";
  std::optional<size_t> top;
  bool json = false;
};

void RunHunt(const HuntArguments& args) {
  constexpr size_t kRowsOfText = 20;
  HuntOptions options = args.options;
  if (args.input.files.empty() && options.state.empty()) options.state = StateFolder({}).path;
  std::vector<std::string> taken = args.input.files;
  taken.push_back(args.model);
  OutputFile output(args.output, taken);
  if (!args.model.empty()) options.model = Model::Load(args.model);
  if (!args.memory.empty()) options.memory = ParseSize(args.memory, "--memory");
  options.top = args.top.value_or(args.json || !options.host.empty() ? SIZE_MAX : kRowsOfText);
  ProgressBar bar;
  options.run.progress = bar.Callback();

  std::vector<Relation> rows;
  const HuntSummary summary = Hunt(args.input, options, [&](const Relation& relation) {
    bar.Clear();
    args.json ? output.Write(ToJson(relation)) : rows.push_back(relation);
  });
  bar.Clear();
  if (summary.relations == 0 && !options.host.empty())
    Warn("--host: no relation has a source with the address or the name " + Quoted(options.host));
  if (!args.json) output.Write(ToText(summary, rows));
  if (!summary.failure || output.is_standard_output()) output.Commit();
  if (summary.failure) std::rethrow_exception(summary.failure);
}

}  // namespace

void AddHunt(CLI::App& app) {
  const auto args = std::make_shared<HuntArguments>();
  CLI::App& command =
      AddCommand(app, "hunt", "Rank whom your hosts call, from the most suspect down",
                 "hunt /opt/zeek/logs/2026-01-05 --top 50");
  AddInputOptions(command, args->input, "A capture, a flow log or a folder of Zeek logs");
  command.get_option("FILE")->required(false);
  AddStateOption(command, args->options.state,
                 "The site's store, which is only read (default without FILE: that of watch)");
  AddHomeOption(command, args->options.home);
  command
      .add_option("--top", args->top, "Relations to list (default: 20; all with --json, --host)")
      ->check(CLI::Range(1, 1'000'000'000))
      ->option_text("N");
  command.add_option("--host", args->options.host, "All relations of one host, lookups too")
      ->check([](const std::string& host) { return host.empty() ? "it needs a value" : ""; })
      ->option_text("ADDRESS|NAME");
  AddJsonFlag(command, args->json);
  AddModelOption(command, args->model, "the site's, or else the built-in one");
  AddResultOption(command, args->output);
  AddMemoryOption(command, args->memory);
  AddThreadsOption(command, args->options.run.threads);
  command.callback([args] { RunHunt(*args); });
}

}  // namespace neuropulse::cli
