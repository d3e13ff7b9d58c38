#include <memory>

#include "apps/cli/commands.h"
#include "apps/cli/options.h"
#include "apps/cli/progress_bar.h"
#include "outputs/report.h"

namespace neuropulse::cli {

void AddFlows(CLI::App& app) {
  struct Arguments {
    Input input;
    std::string output = "-";
    bool features = false;
  };
  const auto args = std::make_shared<Arguments>();
  CLI::App& command =
      AddCommand(app, "flows", "Print the flows of captures and flow logs, as Zeek's JSON",
                 "flows capture.pcap.gz -o conn.json");
  AddInputOptions(command, args->input, "A capture, a flow log or a folder of Zeek logs");
  AddResultOption(command, args->output);
  command.add_flag("--features", args->features, "Print the records that a model gets, as CSV");
  command.callback([args] {
    OutputFile output(args->output, args->input.files);
    ProgressBar bar;
    if (args->features) return WriteFeatures(args->input, output, bar.CallbackBeside(output));
    ReadFlows(
        args->input, [&](const Flow& flow) { output.Write(ToJson(flow)); },
        bar.CallbackBeside(output));
    output.Commit();
  });
}

}  // namespace neuropulse::cli
