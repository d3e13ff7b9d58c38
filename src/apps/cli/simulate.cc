#include "simulate/simulate.h"

#include <memory>

#include "apps/cli/commands.h"
#include "apps/cli/options.h"
#include "incidents/wording.h"
#include "io/text.h"
#include "outputs/text_table.h"

namespace neuropulse::cli {
namespace {

std::string AttacksText(const std::vector<SimulatedAttack>& attacks) {
  if (attacks.empty()) return "The simulated traffic has no attack.\n";
  std::vector<TextRow> rows = {
      {"class", "simulated attack", "suspect", "target", "start", "flows"}};
  for (const SimulatedAttack& attack : attacks) {
    rows.push_back({attack.class_name, attack.kind, PartyText(attack.suspect),
                    PartyText(attack.target), TimeText(attack.start), Count(attack.flows)});
  }
  return TextTable(rows, 5);
}

void AddRan(CLI::App& simulate) {
  struct Arguments {
    RanOptions options;
    std::string output;
  };
  const auto args = std::make_shared<Arguments>();
  CLI::App& command = AddCommand(simulate, "ran", "Simulated 5G RAN telemetry, as CSV",
                                 "simulate ran -o ran.csv --seed 2");
  command.add_option("-o,--output", args->output, "File to write")->required()->type_name("FILE");
  command.add_option("--rows", args->options.rows, "Rows to write (default: 50000)")
      ->check(CLI::Range(1, 1'000'000'000))
      ->option_text("N");
  AddSeedOption(command, args->options.seed);
  command.callback([args] {
    OutputFile output(args->output);
    SimulateRan(args->options, output);
  });
}

TrafficFormat TrafficFormatOf(std::string_view name) {
  if (name.ends_with("cap") || name.ends_with(".pcapng")) return TrafficFormat::kCapture;
  return name.ends_with(".json") ? TrafficFormat::kJson : TrafficFormat::kZeekLog;
}

void AddTraffic(CLI::App& simulate) {
  struct Arguments {
    TrafficOptions options;
    std::string output;
    std::string format;
  };
  const auto args = std::make_shared<Arguments>();
  TrafficOptions& options = args->options;
  options.background.warn = Warn;
  CLI::App& command =
      AddCommand(simulate, "traffic",
                 "Simulated attacks among harmless traffic, as a capture or a labelled log",
                 "simulate traffic -o office.pcap --seed 2");
  command.add_option("-o,--output", args->output, "File to write")->required()->type_name("FILE");
  command
      .add_option("--format", args->format,
                  "Default: pcap for .pcap, .pcapng or .cap, json for .json, else zeek")
      ->check(CLI::IsMember({"pcap", "zeek", "json"}))
      ->option_text("pcap|zeek|json");
  command.add_option("--sites", options.sites, "Networks, one after another (default: 1)")
      ->check(CLI::Range(1, 10'000))
      ->option_text("N");
  command.add_flag("!--no-attacks", options.with_attacks, "Write harmless traffic only");
  command
      .add_option("--spoofed", options.spoofed,
                  "Only a flood from N sources, with a scan hidden in it")
      ->check(CLI::Range(1, 200'000'000))
      ->excludes("--no-attacks", "--sites")
      ->option_text("N");
  command
      .add_option("--background", options.background.files,
                  "Real, harmless traffic to put the attacks in")
      ->allow_extra_args(false)
      ->option_text("FILE");
  AddSeedOption(command, options.seed);
  command.callback([args] {
    const std::string& name = args->output;
    args->options.format = TrafficFormatOf(args->format.empty() ? name : "." + args->format);
    OutputFile output(name, args->options.background.files);
    PrintBeside(output, AttacksText(SimulateTraffic(args->options, output)));
  });
}

void AddHosts(CLI::App& simulate) {
  struct Arguments {
    HostOptions options;
    std::string output;
  };
  const auto args = std::make_shared<Arguments>();
  CLI::App& command =
      AddCommand(simulate, "hosts",
                 "Simulated implants among their harmless look-alikes, as a labelled JSON log",
                 "simulate hosts -o day.json --seed 2");
  command.add_option("-o,--output", args->output, "File to write")->required()->type_name("FILE");
  command.add_option("--sites", args->options.sites, "Networks, one after another (default: 1)")
      ->check(CLI::Range(1, 500))
      ->option_text("N");
  command.add_flag("!--no-attacks", args->options.with_attacks, "Write harmless traffic only");
  AddNamesOption(command, args->options.names)
      ->description("Lists to draw names from (default: make them up)");
  AddSeedOption(command, args->options.seed);
  command.callback([args] {
    OutputFile output(args->output);
    PrintBeside(output, AttacksText(SimulateHosts(args->options, output)));
  });
}

}  // namespace

void AddSimulate(CLI::App& app) {
  CLI::App& command = AddCommand(app, "simulate", "Write simulated, labelled data",
                                 "simulate traffic -o office.pcap");
  command.require_subcommand(1);
  AddRan(command);
  AddTraffic(command);
  AddHosts(command);
}

}  // namespace neuropulse::cli
