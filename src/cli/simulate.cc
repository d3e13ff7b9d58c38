#include "neuropulse/simulate.h"

#include <memory>

#include "cli/commands.h"
#include "cli/options.h"

namespace neuropulse::cli {

void AddSimulate(CLI::App& app) {
  struct Arguments {
    RanOptions options;
    std::string output;
  };
  const auto args = std::make_shared<Arguments>();
  const std::string example = "simulate ran -o ran.csv --seed 2";
  CLI::App& command = AddCommand(app, "simulate", "Write simulated, labelled data", example);
  command.require_subcommand(1);
  CLI::App& ran = AddCommand(command, "ran", "Simulated 5G RAN telemetry, as CSV", example);
  ran.add_option("-o,--output", args->output, "File to write")->required()->type_name("FILE");
  ran.add_option("--rows", args->options.rows, "Rows to write (default: 50000)")
      ->check(CLI::Range(1, 1'000'000'000))
      ->option_text("N");
  AddSeedOption(ran, args->options.seed);
  ran.callback([args] {
    OutputFile output(args->output);
    SimulateRan(args->options, output);
  });
}

}  // namespace neuropulse::cli
