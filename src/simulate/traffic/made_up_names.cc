#include "simulate/traffic/made_up_names.h"

#include <algorithm>
#include <string_view>

namespace neuropulse::sim {
namespace {

std::string MadeUpWord(Random& random) {
  std::string word;
  for (size_t i = 1 + random.Below(3); i > 0; --i) {
    word += random.OneOf({"b", "br", "c",  "ch", "d", "f",  "g", "h",  "k", "l", "m",
                          "n", "p",  "pl", "r",  "s", "st", "t", "tr", "v", "w"});
    word += random.OneOf({"a", "a", "e", "e", "i", "o", "o", "u", "ea", "ou"});
  }
  return word + random.OneOf({"", "n", "r", "x", "ly", "hub", "net", "shop", "news", "soft"});
}

std::string ServiceLabel(Random& random) {
  const std::string label =
      random.OneOf({"www", "www", "www", "api", "api", "cdn", "app", "img", "static", "login",
                    "mail", "update", "sync", "push", "events", "status", "telemetry", "config"});
  return random.Chance(0.2) ? label + std::to_string(1 + random.Below(20)) : label;
}

}  // namespace

std::string Domain(Random& random, Owner owner) {
  if (owner == Owner::kSite) return random.OneOf({"lan", "internal", "corp.internal"});
  if (owner == Owner::kVendor) {
    return random.OneOf(
        {"microsoft.com", "office.com",  "live.com",    "bing.com",       "windowsupdate.com",
         "google.com",    "gstatic.com", "gvt1.com",    "googleapis.com", "apple.com",
         "icloud.com",    "amazon.com",  "mozilla.org", "ubuntu.com",     "debian.org",
         "github.com",    "slack.com",   "zoom.us",     "dropbox.com",    "adobe.com",
         "spotify.com",   "hp.com",      "dell.com",    "digicert.com",   "cloudflare.com"});
  }
  const std::string word = MadeUpWord(random);
  return word + (owner == Owner::kAttacker
                     ? random.OneOf({".example", ".test", ".invalid"})
                     : random.OneOf({".com", ".com", ".com", ".net", ".org", ".io", ".de"}));
}

std::string ServerName(Random& random, Owner owner, size_t longest) {
  constexpr int kTries = 20;
  std::string shortest;
  for (int i = 0; i < kTries; ++i) {
    std::string name = Domain(random, owner);
    if (owner == Owner::kSite || random.Chance(0.8)) name.insert(0, ServiceLabel(random) + '.');
    if (name.size() <= longest) return name;
    if (i == 0 || name.size() < shortest.size()) shortest = name;
  }
  return shortest;
}

std::string AskedName(Random& random, size_t length) {
  constexpr size_t kLongestOfWords = 45;
  const std::string domain = Domain(random, random.Chance(0.5) ? Owner::kVendor : Owner::kStranger);
  // Reputation services and CDNs put hashes into their names.
  if (length > kLongestOfWords) return EncodedName(random, domain, length);
  const std::string end = length >= domain.size() + 2 ? '.' + domain : length > 5 ? ".com" : "";
  std::string start = end.size() > 4 ? ServiceLabel(random) : MadeUpWord(random);
  while (start.size() + end.size() < length) {
    if (end.size() > 4) start += random.OneOf({'.', '-'});
    start += MadeUpWord(random);
  }
  start.resize(length - end.size());
  if (start.ends_with('.') || start.ends_with('-')) start.back() = '1';
  return start + end;
}

std::string EncodedName(Random& random, const std::string& domain, size_t length) {
  constexpr std::string_view kBase32 = "abcdefghijklmnopqrstuvwxyz234567";
  constexpr size_t kLabel = 60;
  if (length < domain.size() + 2) return domain;
  std::string data(length - domain.size() - 1, '.');
  for (size_t i = 0; i < data.size(); ++i) {
    if (i % (kLabel + 1) != kLabel || i + 1 == data.size())
      data[i] = kBase32[random.Below(kBase32.size())];
  }
  return data + '.' + domain;
}

std::string ComputerName(Random& random) {
  const std::string kind = random.OneOf({"desktop-", "laptop-", "pc-", "printer-", "phone-"});
  return kind + std::to_string(1 + random.Below(999));
}

}  // namespace neuropulse::sim
