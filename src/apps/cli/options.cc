#include "apps/cli/options.h"

#include <fmt/format.h>

#include <charconv>

#include "neuropulse/settings.h"

namespace neuropulse::cli {

CLI::App& AddCommand(CLI::App& app, const std::string& name, const std::string& description,
                     const std::string& example) {
  return *app.add_subcommand(name, description)->footer("Example:\n  neuropulse " + example);
}

void Warn(const std::string& message) {
  fmt::print(stderr, "neuropulse: warning: {}\n", Printable(message));
}

void AddInputOptions(CLI::App& command, Input& input, const std::string& kinds) {
  input.warn = Warn;
  command.add_option("FILE", input.files, kinds + ", also compressed; - is standard input")
      ->required()
      ->type_name("");
  command
      .add_option_function<std::string>(
          "--decimal",
          [&input](const std::string& mark) {
            input.decimal = mark == "point" ? Decimal::kPoint : Decimal::kComma;
          },
          "Decimal mark, for a file that does not show it")
      ->check(CLI::IsMember({"point", "comma"}))
      ->option_text("point|comma");
}

void AddResultOption(CLI::App& command, std::string& path) {
  command.add_option("-o,--output", path, "File to write (default: standard output)")
      ->type_name("FILE");
}

void AddLabelOptions(CLI::App& command, Input& input) {
  command.add_option("--label", input.label, "Column that holds the class")->type_name("COLUMN");
  command.add_option("--benign", input.benign, "Harmless class (default: normal, benign or 0)")
      ->type_name("CLASS");
}

void AddModelOption(CLI::App& command, std::string& path, const std::string& usual) {
  command.add_option("-m,--model", path, "Model file (default: " + usual + ")")
      ->check([](const std::string& name) { return name.empty() ? "the model needs a name" : ""; })
      ->type_name("MODEL");
}

Model LoadModel(const std::string& path) {
  return path.empty() ? Model::BuiltIn() : Model::Load(path);
}

void SaveModel(const Model& model, OutputFile& file) {
  file.Write(model.Serialize());
  file.Commit();
}

CLI::Option* AddStateOption(CLI::App& command, std::string& folder, const std::string& help) {
  return command.add_option("--state", folder, help)
      ->check([](const std::string& name) { return name.empty() ? "the folder needs a name" : ""; })
      ->option_text("FOLDER");
}

CLI::Option* AddHomeOption(CLI::App& command, std::vector<Subnet>& home) {
  const auto read = [&home](const std::vector<std::string>& texts) {
    for (const std::string& text : texts) home.push_back(Subnet::Parse(text, "--home"));
  };
  return command
      .add_option_function<std::vector<std::string>>(
          "--home", read, "The site's own networks (default: the private ones)")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->option_text("CIDR");
}

CLI::Option* AddNamesOption(CLI::App& command, std::string& folder) {
  return command
      .add_option("--names", folder,
                  "Lists of familiar names (default: what the model has learned)")
      ->option_text("FOLDER");
}

void AddMemoryOption(CLI::App& command, std::string& size) {
  command.add_option("--memory", size, "What the tables of hosts may grow to (default: 1GB)")
      ->option_text("SIZE");
}

void AddThreadsOption(CLI::App& command, size_t& threads) {
  command.add_option("--threads", threads, "Threads to use (default: all cores)")
      ->check(CLI::Range(1, 1024))
      ->option_text("N");
}

void AddEngineOption(CLI::App& command, EngineKind& engine) {
  const auto choose = [&engine](const std::string& name) {
    engine = name == "fast"   ? EngineKind::kFast
             : name == "full" ? EngineKind::kFull
                              : EngineKind::kFloat;
  };
  command
      .add_option_function<std::string>(
          "--engine", choose,
          "Integers with early exits (default), the whole network for every record, or floats")
      ->check(CLI::IsMember({"fast", "full", "float"}))
      ->option_text("fast|full|float");
}

void AddEnergyOptions(CLI::App& command, EnergyOptions& energy) {
  const auto load = [&energy](const std::vector<std::string>& names) {
    energy.hardware.clear();
    for (const std::string& name : names) energy.hardware.push_back(LoadHardware(name));
  };
  command
      .add_option_function<std::vector<std::string>>(
          "--hardware", load,
          "For the energy estimate: 45nm-int8, 45nm-fp32, loihi1, odin (default: all), or a TOML "
          "file")
      ->allow_extra_args(false)
      ->option_text("NAME|FILE");
  const auto set_rate = [&energy](double rate) {
    energy.records_per_second = rate;
    if (rate > 0 && rate <= 1e12) return;
    throw CLI::ValidationError("--rate", "give a number above 0, up to 1e12");
  };
  command
      .add_option_function<double>("--rate", set_rate,
                                   "Records a second, for the watts (default: 2381, the paper's)")
      ->option_text("N");
}

void AddSeedOption(CLI::App& command, uint64_t& seed) {
  // CLI11 alone would wrap a negative number around.
  const auto check = [](const std::string& text) {
    uint64_t value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    return error == std::errc() && *end == '\0' ? "" : "a seed is a whole number from 0";
  };
  command.add_option("--seed", seed, "Seed of all random choices (default: 1)")
      ->check(check)
      ->option_text("N");
}

void AddNewModelOption(CLI::App& command, std::string& path) {
  command.add_option("-o,--output", path, "Model file to write")->required()->type_name("MODEL");
}

void AddBudgetOption(CLI::App& command, std::optional<double>& budget, const std::string& usual) {
  const auto read = [&budget](const std::string& text) {
    double share = 0;
    const std::string_view rest =
        std::from_chars(text.data(), text.data() + text.size(), share).ptr;
    budget = rest == "%" ? share / 100 : share;
    if ((rest.empty() || rest == "%") && *budget >= kLowestBudget && *budget <= kHighestBudget)
      return;
    throw CLI::ValidationError("--false-alarms",
                               fmt::format("give a share such as 0.02 or 2%, from {:g}% to {:g}%",
                                           100 * kLowestBudget, 100 * kHighestBudget));
  };
  command
      .add_option_function<std::string>(
          "--false-alarms", read,
          "False alerts for each record, or incidents for each flow (default: " + usual + ")")
      ->option_text("RATE");
}

void AddJsonFlag(CLI::App& command, bool& json) { command.add_flag("--json", json, "Print JSON"); }

void Print(std::string_view text) {
  OutputFile output("-");
  output.Write(text);
  output.Commit();
}

void PrintBeside(const OutputFile& output, std::string_view text) {
  if (!output.is_standard_output()) return Print(text);
  fmt::print(stderr, "{}", text);
}

}  // namespace neuropulse::cli
