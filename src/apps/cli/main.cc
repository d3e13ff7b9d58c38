#include <CLI/CLI.hpp>
#include <csignal>
#include <exception>
#include <iostream>
#include <new>

#include "apps/cli/commands.h"
#include "io/output_file.h"

namespace neuropulse::cli {
namespace {

constexpr int kFailure = 1;
constexpr int kWrongUsage = 2;

void EndOnSignal(int signal) {
  OutputFile::RemoveUnfinished();
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

void HandleSignals() {
  std::signal(SIGPIPE, EndOnSignal);  // A wheel starts the program from Python, which ignores it.
  for (const int signal : {SIGHUP, SIGINT, SIGTERM}) {
    if (std::signal(signal, EndOnSignal) == SIG_IGN) std::signal(signal, SIG_IGN);  // Under nohup.
  }
}

int Run(int argc, char** argv) {
  CLI::App app("NeuroPulse finds network intrusions with a spiking neural network.", "neuropulse");
  app.set_version_flag("--version", "neuropulse " NEUROPULSE_VERSION);
  app.require_subcommand(0, 1);
  app.footer(
      "Examples:\n  neuropulse detect capture.pcap\n  neuropulse train KDDTrain+.txt -o nsl.model\n"
      "  neuropulse detect KDDTest+.txt -m nsl.model");
  for (const auto add : {AddTrain, AddDetect, AddHunt, AddWatch, AddEval, AddLearn, AddCalibrate,
                         AddFlows, AddInfo, AddBench, AddSimulate})
    add(app);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    std::cerr << "neuropulse: " << Printable(error.what()) << "\nRun with --help for the usage.\n";
    return kWrongUsage;
  }
  if (!app.get_subcommands().empty()) return 0;
  std::cerr << app.help();
  return kWrongUsage;
}

}  // namespace
}  // namespace neuropulse::cli

int main(int argc, char** argv) {
  neuropulse::cli::HandleSignals();
  try {
    return neuropulse::cli::Run(argc, argv);
  } catch (const std::bad_alloc&) {
    std::cerr << "neuropulse: out of memory\n";
  } catch (const std::exception& error) {
    std::cerr << "neuropulse: " << neuropulse::Printable(error.what()) << '\n';
  }
  return neuropulse::cli::kFailure;
}
