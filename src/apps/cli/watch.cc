#include "apps/watch/watch.h"

#include <cstdio>
#include <memory>

#include "apps/cli/commands.h"
#include "apps/cli/options.h"
#include "neuropulse/error.h"

namespace neuropulse::cli {
namespace {

void AddWatchKey(CLI::App& command, const WatchKey& key, WatchSettings& options) {
  const std::string names = (key.name == "model"    ? "-m,"
                             : key.name == "output" ? "-o,"
                                                    : "") +
                            key.Option();
  CLI::Option* option = std::visit(
      [&](auto member) {
        return command.add_option(names, options.*member, std::string(key.help));
      },
      key.member);
  option->option_text(std::string(key.placeholder))->allow_extra_args(false);
  if (key.highest > 0) option->check(CLI::Range(key.lowest, key.highest));
  if (key.name == "allow" || key.name == "home" || key.name == "exporter" || key.name == "subject")
    option->delimiter(',');
  option->check([](const std::string& value) { return value.empty() ? "it needs a value" : ""; });
  option->each([&options, &key](const std::string& /*value*/) {
    options.origins.emplace(key.name, key.Option());
  });
}

void RunWatch(const WatchSettings& options) {
  const auto load = [&] {
    WatchSettings settings =
        options.file.empty() ? WatchSettings() : LoadWatchSettings(options.file);
    Override(settings, options);
    CheckSource(settings);
    return settings;
  };
  try {
    if (options.file.empty()) load();
  } catch (const Error& error) {
    throw CLI::ValidationError(error.what());
  }
  // A message that cannot be written must not end the service.
  Watch(load, [](const std::string& text) {
    std::fputs(("neuropulse: " + Printable(text) + '\n').c_str(), stderr);
  });
}

}  // namespace

void AddWatch(CLI::App& app) {
  const auto options = std::make_shared<WatchSettings>();
  CLI::App& command = AddCommand(
      app, "watch", "Report incidents as they happen, from an interface, a log, routers or Kafka",
      "watch --interface eth0 -o eve.json --metrics 9464");
  command.add_option("--config", options->file, "Settings, with a key for each of these options")
      ->type_name("FILE.toml");
  for (const WatchKey& key : WatchKeys()) AddWatchKey(command, key, *options);
  command.callback([options] { RunWatch(*options); });
}

}  // namespace neuropulse::cli
