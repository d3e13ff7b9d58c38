#include <memory>

#include "apps/cli/commands.h"
#include "apps/cli/options.h"
#include "outputs/report.h"

namespace neuropulse::cli {

void AddBench(CLI::App& app) {
  struct Arguments {
    Input input;
    std::string model;
    double seconds = 2;
    bool json = false;
    size_t threads = 0;
    EngineKind engine = EngineKind::kFast;
    EnergyOptions energy;
  };
  const auto args = std::make_shared<Arguments>();
  CLI::App& command =
      AddCommand(app, "bench", "Measure the speed of inference here, and estimate its energy",
                 "bench KDDTest+.txt -m nsl.model --threads 1");
  AddInputOptions(command, args->input);
  AddModelOption(command, args->model);
  command.add_option("--seconds", args->seconds, "Least time to measure for (default: 2)")
      ->check(CLI::Range(0.0, 3600.0))
      ->option_text("S");
  AddEngineOption(command, args->engine);
  AddEnergyOptions(command, args->energy);
  AddJsonFlag(command, args->json);
  AddThreadsOption(command, args->threads);
  command.callback([args] {
    const Benchmark benchmark = Bench(LoadModel(args->model), args->input, args->seconds,
                                      {.threads = args->threads, .engine = args->engine});
    Print(args->json ? ToJson(benchmark, args->energy) : ToText(benchmark, args->energy));
  });
}

}  // namespace neuropulse::cli
