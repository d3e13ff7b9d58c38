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
    bool events = false;
    bool relations = false;
    RelationFeatureOptions options;
  };
  const auto args = std::make_shared<Arguments>();
  CLI::App& command =
      AddCommand(app, "flows", "Print the flows of captures and flow logs, as Zeek's JSON",
                 "flows capture.pcap.gz -o conn.json");
  AddInputOptions(command, args->input, "A capture, a flow log or a folder of Zeek logs");
  AddResultOption(command, args->output);
  CLI::Option* features =
      command.add_flag("--features", args->features, "Print the records that a model gets, as CSV");
  command
      .add_flag("--events", args->events, "Print each flow's lookups, handshakes and requests too")
      ->excludes(features);
  CLI::Option* relations =
      command.add_flag("--relations", args->relations, "Print the records of relations, as CSV")
          ->excludes(features, "--events");
  AddHomeOption(command, args->options.home)->needs(relations);
  AddNamesOption(command, args->options.names)->needs(relations);
  command.callback([args] {
    OutputFile output(args->output, args->input.files);
    ProgressBar bar;
    args->options.progress = bar.CallbackBeside(output);
    if (args->relations)
      return WriteRelationFeatures(Model::BuiltIn(), args->input, args->options, output);
    if (args->features) return WriteFeatures(args->input, output, bar.CallbackBeside(output));
    const auto write = [&](const Flow& flow) {
      for (const Event& event : flow.events) {
        if (args->events) output.Write(ToJson(flow, event));
      }
      output.Write(ToJson(flow));
    };
    ReadFlows(args->input, write, bar.CallbackBeside(output));
    output.Commit();
  });
}

}  // namespace neuropulse::cli
