#include <memory>

#include "apps/cli/commands.h"
#include "apps/cli/options.h"
#include "outputs/report.h"

namespace neuropulse::cli {

void AddInfo(CLI::App& app) {
  struct Arguments {
    std::string model;
    bool json = false;
  };
  const auto args = std::make_shared<Arguments>();
  CLI::App& command =
      AddCommand(app, "info", "Show a model's columns, classes and settings", "info -m nsl.model");
  AddModelOption(command, args->model);
  AddJsonFlag(command, args->json);
  command.callback([args] {
    const ModelInfo info = LoadModel(args->model).Info();
    Print(args->json ? ToJson(info) : ToText(info));
  });
}

}  // namespace neuropulse::cli
