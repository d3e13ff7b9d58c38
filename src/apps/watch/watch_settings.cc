#include "apps/watch/watch_settings.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <set>
#include <utility>

#include "base/fail.h"
#include "io/text.h"
#include "io/toml.h"

namespace neuropulse {
namespace {

using Watched = WatchSettings;

void ReadValue(const WatchKey& key, const toml::node& node, const std::string& where,
               std::string& value) {
  const bool takes_number = key.placeholder.ends_with("PORT") || key.placeholder == "SIZE";
  if (!node.is_string() && !(takes_number && node.is_integer()))
    Fail("{}: {} must be text in quotes", where, key.name);
  value =
      node.is_string() ? node.value_or(std::string()) : std::to_string(node.value_or(int64_t{0}));
}

void ReadValue(const WatchKey& key, const toml::node& node, const std::string& where,
               Watched::List& values) {
  values.clear();
  if (!node.is_array()) return ReadValue(key, node, where, values.emplace_back());
  for (const toml::node& item : *node.as_array())
    ReadValue(key, item, where, values.emplace_back());
}

void ReadValue(const WatchKey& key, const toml::node& node, const std::string& where,
               size_t& value) {
  const int64_t number = node.is_integer() ? node.value_or(int64_t{-1}) : -1;
  if (std::cmp_less(number, key.lowest) || std::cmp_greater(number, key.highest))
    Fail("{}: {} must be a whole number from {} to {}", where, key.name, key.lowest, key.highest);
  value = number;
}

std::string PlaceOf(const toml::key& key, const std::string& file) {
  return fmt::format("{}:{}", file, key.source().begin.line);
}

// TOML reads sasl.username as a table in a table. No message here may quote a value.
void ReadProperties(const toml::table& table, const std::string& prefix, const std::string& file,
                    std::vector<KafkaProperty>& properties) {
  for (const auto& [key, node] : table) {
    const std::string name = prefix + std::string(key.str());
    const auto add = [&, where = PlaceOf(key, file)](const auto& value) {
      properties.push_back({name, fmt::format("{}", value), where});
    };
    if (node.is_table()) {
      ReadProperties(*node.as_table(), name + '.', file, properties);
    } else if (node.is_string()) {
      add(node.as_string()->get());
    } else if (node.is_integer()) {
      add(node.as_integer()->get());
    } else if (node.is_boolean()) {
      add(node.as_boolean()->get());
    } else {
      Fail("{}: {} must be text in quotes", PlaceOf(key, file), Quoted(name));
    }
  }
}

}  // namespace

std::string WatchSettings::Where(std::string_view key) const {
  const auto found = origins.find(key);
  return found != origins.end() ? found->second : std::string(key);
}

Decimal WatchSettings::ParseDecimal() const {
  if (decimal.empty()) return Decimal::kAuto;
  if (decimal != "point" && decimal != "comma")
    Fail("{}: decimal must be point or comma", Where("decimal"));
  return decimal == "point" ? Decimal::kPoint : Decimal::kComma;
}

size_t WatchSettings::SourceCount() const {
  return follow.size() +
         std::ranges::count(std::array{interface.empty(), netflow.empty(), kafka.empty()}, false);
}

std::vector<FollowedLog> WatchSettings::FollowedLogs() const {
  std::vector<FollowedLog> logs;
  std::set<std::filesystem::path> paths;
  for (size_t i = 0; i < follow.size(); ++i) {
    if (follow[i].empty()) Fail("{}: follow is empty", Where("follow"));
    for (FollowedLog& log : LogsAt(follow[i], i < rotated.size() ? rotated[i] : "")) {
      if (!paths.insert(std::filesystem::absolute(log.path).lexically_normal()).second)
        Fail("{}: {} is given twice", Where("follow"), log.path);
      logs.push_back(std::move(log));
    }
  }
  return logs;
}

std::vector<Subnet> WatchSettings::ParseHome() const {
  std::vector<Subnet> subnets;
  for (const std::string& text : home) subnets.push_back(Subnet::Parse(text, Where("home")));
  return subnets;
}

size_t WatchSettings::ParseMemory() const {
  return memory.empty() ? kDefaultMemory : ParseSize(memory, Where("memory"));
}

StoreOptions WatchSettings::ParseStoreOptions() const {
  StoreOptions options;
  if (retention > 0) options.retention_days = retention;
  if (!state_size.empty()) options.most_bytes = ParseSize(state_size, Where("state_size"));
  return options;
}

std::string WatchKey::Option() const {
  std::string option = "--" + std::string(name);
  std::ranges::replace(option, '_', '-');
  return option;
}

std::span<const WatchKey> WatchKeys() {
  static constexpr auto kKeys = std::to_array<WatchKey>(
      {{"interface", &Watched::interface, "NAME", "Capture on this interface, or on any",
        "interface"},
       {"filter", &Watched::filter, "BPF", "Capture only these packets", "interface"},
       {"follow", &Watched::follow, "PATH",
        "Follow a flow log or Zeek's folder, or several; or a table, for a model of tables",
        "follow"},
       {"rotated", &Watched::rotated, "PATTERN",
        "Where its rotated files go, if not beside it or to Zeek's archive", "follow"},
       {"subject", &Watched::subject, "COLUMN",
        "What a table's rows are about (default: pci and rnti)", "follow"},
       {"decimal", &Watched::decimal, "point|comma",
        "Decimal mark, for a file that does not show it", "follow"},
       {"netflow", &Watched::netflow, "[ADDRESS:]PORT",
        "Collect NetFlow 5, 9 and IPFIX (default address: loopback)", "netflow"},
       {"exporter", &Watched::exporter, "NETWORK", "Who may send it (default: private addresses)",
        "netflow"},
       {"sampling", &Watched::sampling, "N", "One packet in N, for exporters that announce no rate",
        "netflow", 1, 1'000'000},
       {"kafka", &Watched::kafka, "URL",
        "Read Zeek's or Suricata's JSON from kafka://HOST:PORT/TOPIC[,TOPIC]", "kafka"},
       {"group", &Watched::group, "NAME", "Consumer group (default: neuropulse)", "kafka"},
       {"keyless", &Watched::keyless, "site|partition",
        "What one sensor is, for messages without a key (default: site)", "kafka"},
       {"rebuild", &Watched::rebuild, "N",
        "Messages to reread from a partition that is taken over (default: 1000000)", "kafka", 0,
        1'000'000'000},
       {"home", &Watched::home, "CIDR", "The site's own networks (default: the private ones)"},
       {"memory", &Watched::memory, "SIZE", "What the tables of hosts may grow to (default: 1GB)"},
       {"state", &Watched::state, "FOLDER",
        "The site's store (default: ~/.local/state/neuropulse)"},
       {"retention", &Watched::retention, "DAYS",
        "How long the store keeps an incident (default: 90)", "", 1, 36'500},
       {"state_size", &Watched::state_size, "SIZE", "What the store may grow to (default: 2GB)"},
       {"model", &Watched::model, "MODEL", "Model file (default: the built-in model of traffic)"},
       {"allow", &Watched::allow, "RULE",
        "A known scanner or monitor: an address, a network or a rule"},
       {"allow_list", &Watched::allow_list, "FILE",
        "Rules, one in each line: SOURCE [CLASS [TARGET]]"},
       {"intel", &Watched::intel, "FILE", "A list of bad addresses, networks, domains or JA4s"},
       {"output", &Watched::output, "WHERE",
        "A file, - (default), syslog, syslog://HOST:PORT or kafka://HOST:PORT/TOPIC"},
       {"flows", &Watched::flows, "FILE", "Also log every flow, as Zeek's JSON"},
       {"sensor", &Watched::sensor, "NAME", "Name of this sensor, for the events"},
       {"repeat", &Watched::repeat, "SECONDS", "Between two reports of one incident (default: 300)",
        "", 1, 1'000'000},
       {"metrics", &Watched::metrics, "[ADDRESS:]PORT",
        "Serve /metrics and /healthz (default address: loopback)"},
       {"hardware", &Watched::hardware, "NAME|FILE",
        "For the energy estimate (default: 45nm-int8)"},
       {"user", &Watched::user, "NAME", "Become this user once the source is open"},
       {"hosts", &Watched::hosts, "N",
        "Room for sources that have exchanged no data, as in a flood (default: 49152)", "", 1024,
        10'000'000},
       {"threads", &Watched::threads, "N", "Threads to use (default: all cores)", "", 1, 1024}});
  return kKeys;
}

WatchSettings LoadWatchSettings(const std::string& path) {
  const TomlText file = ReadTomlText(path);
  const std::string_view open_part =
      std::string_view(file.text).substr(0, file.text.find("librdkafka"));
  const toml::table root = ParseToml(file.text, file.name, 1 + std::ranges::count(open_part, '\n'));
  WatchSettings settings{.file = path};
  for (const auto& entry : root) {
    const toml::node& node = entry.second;
    const std::string_view name = entry.first.str();
    const std::string where = PlaceOf(entry.first, file.name);
    if (name == "librdkafka" && node.is_table()) {
      ReadProperties(*node.as_table(), "", file.name, settings.librdkafka);
      continue;
    }
    const auto key = std::ranges::find(WatchKeys(), name, &WatchKey::name);
    if (key == WatchKeys().end()) {
      std::vector<std::string_view> names;
      for (const WatchKey& known : WatchKeys()) names.push_back(known.name);
      Fail("{}: there is no key {}; the keys are {}, and the table [librdkafka]", where,
           Quoted(name), fmt::join(names, ", "));
    }
    std::visit([&](auto member) { ReadValue(*key, node, where, settings.*member); }, key->member);
    settings.origins.emplace(name, where);
  }
  // A key below the table's heading belongs to the table.
  for (const KafkaProperty& property : settings.librdkafka) {
    if (std::ranges::count(WatchKeys(), property.name, &WatchKey::name) > 0)
      Fail("{}: {} must stand above [librdkafka]", property.where, property.name);
  }
  return settings;
}

void Override(WatchSettings& settings, const WatchSettings& options) {
  const auto is_given = [&](const WatchKey& key) { return options.origins.contains(key.name); };
  for (const WatchKey& key : WatchKeys()) {
    const bool is_replaced =
        options.SourceCount() > 0 && !key.source.empty() && !options.origins.contains(key.source);
    if (!is_given(key) && !is_replaced) continue;
    std::visit([&](auto member) { settings.*member = options.*member; }, key.member);
    settings.origins.erase(std::string(key.name));
    if (is_given(key)) settings.origins.emplace(key.name, key.Option());
  }
}

void CheckSource(const WatchSettings& settings) {
  if (settings.SourceCount() == 0)
    Fail("name a source: --interface, --follow, --netflow or --kafka");
  for (const WatchKey& key : WatchKeys()) {
    if (!key.source.empty() && settings.origins.contains(key.name) &&
        !settings.origins.contains(key.source))
      Fail("{}: {} is for {}, which is not given", settings.Where(key.name), key.name, key.source);
  }
  if (!settings.keyless.empty() && settings.keyless != "site" && settings.keyless != "partition")
    Fail("{}: keyless must be site or partition", settings.Where("keyless"));
  settings.FollowedLogs();
  if (!settings.rotated.empty() && settings.rotated.size() != settings.follow.size())
    Fail("{}: give one pattern for each followed file, in their order", settings.Where("rotated"));
}

}  // namespace neuropulse
