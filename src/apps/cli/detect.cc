#include <fmt/format.h>

#include <filesystem>
#include <memory>

#include "apps/cli/commands.h"
#include "apps/cli/options.h"
#include "apps/cli/progress_bar.h"
#include "io/text.h"
#include "neuropulse/error.h"
#include "outputs/report.h"

namespace neuropulse::cli {
namespace {

struct DetectArguments {
  Input input;
  std::string model;
  std::string format;
  std::string output = "-";
  std::string report;
  std::vector<std::string> allowed;
  std::vector<std::string> allow_lists;
  std::vector<std::string> intel;
  std::vector<Subnet> home;
  std::string memory;
  std::string state_size;
  StoreOptions store;
  bool reasons = false;
  size_t threads = 0;
  EngineKind engine = EngineKind::kFast;
};

void DetectInTables(const DetectArguments& args, const Model& model, OutputFile& output) {
  if (args.format == "eve" || !args.report.empty() || !args.allowed.empty() ||
      !args.allow_lists.empty() || !args.home.empty() || !args.memory.empty() ||
      !args.store.folder.empty() || !args.intel.empty()) {
    throw CLI::ValidationError(
        "--format eve, --report, --home, --intel, --memory, --state and the allow-list are for "
        "traffic, and this model scores tables");
  }
  DetectFormat format = args.reasons ? DetectFormat::kCsvWithReasons : DetectFormat::kCsv;
  if (args.format == "text" || (args.format.empty() && !args.reasons)) format = DetectFormat::kText;
  ProgressBar bar;
  WriteDetections(
      model, args.input, format, output,
      {args.threads, format == DetectFormat::kText ? bar.Callback() : bar.CallbackBeside(output),
       args.engine});
}

void DetectInTraffic(const DetectArguments& args, const Model& model, OutputFile& output,
                     OutputFile* report) {
  if (args.reasons)
    throw CLI::ValidationError("--reasons is for tables; an incident always has its reasons");
  ProgressBar bar;
  IncidentOptions options{
      .run = {args.threads, args.format == "csv" ? bar.CallbackBeside(output) : bar.Callback(),
              args.engine}};
  for (const std::string& rule : args.allowed) options.allow.Add(rule, "--allow");
  for (const std::string& path : args.allow_lists) options.allow.Load(path);
  options.intel = IntelLists(args.intel, Warn);
  options.home = args.home;
  if (!args.memory.empty()) options.memory = ParseSize(args.memory, "--memory");
  options.store = args.store;
  options.store.warn = Warn;
  if (!args.state_size.empty())
    options.store.most_bytes = ParseSize(args.state_size, "--state-size");
  FlowCsv csv(model);
  if (args.format == "csv") {
    options.on_flow = [&](const Flow& flow, const Verdict& verdict) {
      output.Write(csv.Header());
      output.Write(csv.Line(flow, verdict));
    };
  }
  Detector detector(model, options);
  detector.Read(args.input);
  const Findings findings = detector.Snapshot();
  bar.Clear();
  if (findings.dropped_incidents > 0 && !args.format.empty() && args.format != "text")
    Warn(fmt::format("the least severe {} incidents are left out", findings.dropped_incidents));
  if (args.format == "csv") {
    output.Write(csv.Header());
  } else if (args.format == "eve") {
    for (const Incident& incident : findings.incidents) output.Write(ToEve(incident));
  } else {
    output.Write(ToText(findings));
  }
  // The page says so if an error ended the reading.
  if (report != nullptr) {
    report->Write(ToHtml(findings, args.input.files));
    report->Commit();
  }
  // The input counts as read only once its incidents are out.
  if (!findings.failure || output.is_standard_output()) {
    output.Commit();
    detector.Save();
  }
  if (findings.failure) std::rethrow_exception(findings.failure);
}

void RunDetect(const DetectArguments& args) {
  std::vector<std::string> taken = args.input.files;
  taken.push_back(args.model);
  taken.insert(taken.end(), args.allow_lists.begin(), args.allow_lists.end());
  taken.insert(taken.end(), args.intel.begin(), args.intel.end());
  OutputFile output(args.output, taken);
  std::optional<OutputFile> report;
  if (!args.report.empty()) {
    if (std::filesystem::weakly_canonical(std::filesystem::absolute(args.report)) ==
        std::filesystem::weakly_canonical(std::filesystem::absolute(args.output))) {
      throw CLI::ValidationError("--report and --output need a file each");
    }
    report.emplace(args.report, taken);
  }
  const Model model = args.model.empty() && !args.store.folder.empty()
                          ? SiteModel(args.store.folder)
                          : LoadModel(args.model);
  if (model.is_traffic()) return DetectInTraffic(args, model, output, report ? &*report : nullptr);
  try {
    DetectInTables(args, model, output);
  } catch (const Error& error) {
    // Only now, since a log can also be the table that a model was trained on.
    if (!IsTraffic(args.input.files.front())) throw;
    throw Error(std::string(error.what()) +
                ". This model scores tables; for traffic, leave out -m");
  }
}

}  // namespace

void AddDetect(CLI::App& app) {
  const auto args = std::make_shared<DetectArguments>();
  CLI::App& command = AddCommand(app, "detect", "Find attacks in captures, flow logs or tables",
                                 "detect capture.pcap --report incidents.html");
  AddInputOptions(command, args->input);
  AddModelOption(command, args->model);
  command
      .add_option("--format", args->format,
                  "Text (default), CSV for each flow or record, or Suricata's EVE")
      ->check(CLI::IsMember({"text", "csv", "eve"}))
      ->option_text("text|csv|eve");
  AddResultOption(command, args->output);
  command.add_option("--report", args->report, "Also write the incidents as a page")
      ->type_name("FILE.html");
  command
      .add_option("--allow", args->allowed,
                  "A known scanner or monitor: an address, a network or a rule")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->option_text("RULE");
  command
      .add_option("--allow-list", args->allow_lists,
                  "Rules, one in each line: SOURCE [CLASS [TARGET]]")
      ->allow_extra_args(false)
      ->option_text("FILE");
  command.add_option("--intel", args->intel, "A list of bad addresses, networks, domains or JA4s")
      ->allow_extra_args(false)
      ->option_text("FILE");
  AddHomeOption(command, args->home);
  AddMemoryOption(command, args->memory);
  CLI::Option* state =
      AddStateOption(command, args->store.folder,
                     "The site's store, to go on from earlier runs (default: keep nothing)");
  command
      .add_option("--retention", args->store.retention_days,
                  "How long the store keeps an incident (default: 90)")
      ->check(CLI::Range(1, 36'500))
      ->needs(state)
      ->option_text("DAYS");
  command.add_option("--state-size", args->state_size, "What the store may grow to (default: 2GB)")
      ->needs(state)
      ->option_text("SIZE");
  command.add_flag("--reasons", args->reasons,
                   "For tables: write CSV, with the reasons for every alert (slower)");
  AddEngineOption(command, args->engine);
  AddThreadsOption(command, args->threads);
  command.callback([args] { RunDetect(*args); });
}

}  // namespace neuropulse::cli
