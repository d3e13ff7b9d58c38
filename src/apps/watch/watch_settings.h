// The settings of `watch`. Each is a key of its TOML file, and an option of the same name.
#pragma once

#include <cstddef>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "features/host_context.h"
#include "neuropulse/incidents.h"
#include "sources/live/follow/followed_log.h"

namespace neuropulse {

struct KafkaProperty {
  std::string name;
  std::string value;
  std::string where;
};

struct WatchSettings {
  using List = std::vector<std::string>;

  std::string interface;
  std::string filter;

  List follow;
  List rotated;
  List subject;
  std::string decimal;

  std::string netflow;
  List exporter;
  size_t sampling = 1;

  std::string kafka;
  std::string group = "neuropulse";
  std::string keyless;
  size_t rebuild = 1'000'000;

  List home;
  std::string memory;
  std::string state;
  size_t retention = 0;
  std::string state_size;
  std::string model;
  List allow;
  List allow_list;
  List intel;

  List output = {"-"};
  std::string flows;
  std::string sensor;
  size_t repeat = 300;

  std::string metrics;
  std::string hardware = "45nm-int8";
  std::string user;
  size_t hosts = HostContext::kDefaultUnconfirmed;
  size_t threads = 0;

  std::vector<KafkaProperty> librdkafka;

  std::string file;  // That they came from, if any.

  // The file and line, or the option, of each key that was given.
  std::map<std::string, std::string, std::less<>> origins;
  std::string Where(std::string_view key) const;

  size_t SourceCount() const;

  // These throw Error.
  std::vector<FollowedLog> FollowedLogs() const;
  Decimal ParseDecimal() const;
  std::vector<Subnet> ParseHome() const;
  size_t ParseMemory() const;
  StoreOptions ParseStoreOptions() const;
};

struct WatchKey {
  std::string_view name;
  std::variant<std::string WatchSettings::*, WatchSettings::List WatchSettings::*,
               size_t WatchSettings::*>
      member;
  std::string_view placeholder;
  std::string_view help;
  std::string_view source = {};  // The only one that it applies to.
  size_t lowest = 0;
  size_t highest = 0;

  std::string Option() const;  // --allow-list for allow_list.
};

std::span<const WatchKey> WatchKeys();

// Throws Error with the line and the cause.
WatchSettings LoadWatchSettings(const std::string& path);

// Sets the keys that `options` has an origin for. Sources among them replace the file's.
void Override(WatchSettings& settings, const WatchSettings& options);

// Throws Error unless there is a source, and no key of one that is not given.
void CheckSource(const WatchSettings& settings);

}  // namespace neuropulse
