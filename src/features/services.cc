#include "features/services.h"

#include <algorithm>
#include <array>
#include <string_view>

#include "net/protocols.h"

namespace neuropulse {
namespace {

enum Unlisted : uint8_t {
  kNoPort,
  kPing,
  kIcmpError,
  kOtherIcmp,
  kTraceroute,
  kLowPort,
  kHighPort,
  kListed
};

constexpr std::array<std::string_view, kListed> kUnlistedNames = {
    "no port",          "ping", "ICMP error", "other ICMP", "traceroute", "another low port",
    "another high port"};

struct Kind {
  std::string_view name;
  std::array<uint16_t, 14> ports;
};

constexpr std::array<Kind, 15> kKinds = {{
    {"DNS", {53}},
    {"HTTP", {80, 8000, 8008, 8080}},
    {"HTTPS", {443, 853, 8443}},
    {"web proxy", {1080, 3128}},
    {"time", {123, 319, 320}},
    {"SSH", {22, 2222}},
    {"FTP or Telnet", {21, 23, 2323}},
    {"remote desktop", {3389, 5900, 5901}},
    {"Windows", {88, 135, 139, 389, 445, 636, 3268, 5985}},
    {"mail", {25, 110, 143, 465, 587, 993, 995}},
    {"database", {1433, 1521, 3306, 5432, 6379, 9200, 11211, 27017}},
    {"discovery", {67, 68, 137, 138, 546, 547, 1900, 3702, 5351, 5353, 5355, 17500}},
    {"monitoring", {161, 162, 514, 2055, 4739, 5666, 6343, 8125, 9100, 10050, 10051}},
    {"industrial", {102, 502, 1883, 2404, 4840, 8883, 20000, 44818, 47808}},
    {"calls, push or VPN",
     {500, 1194, 2152, 3478, 4500, 4789, 5060, 5222, 5223, 5228, 6081, 19302, 51820}},
}};

constexpr auto kKindOfPort = [] {
  std::array<uint8_t, 65536> kinds{};
  for (size_t kind = 0; kind < kKinds.size(); ++kind) {
    for (const uint16_t port : kKinds[kind].ports) kinds[port] = port == 0 ? 0 : kListed + kind;
  }
  return kinds;
}();

size_t IcmpKind(bool is_v4, uint16_t type) {
  if (is_v4 ? type == 0 || type == 8 : type == 128 || type == 129) return kPing;
  const bool is_error = is_v4 ? type == 3 || type == 5 || type == 11 || type == 12 : type < 128;
  return is_error ? kIcmpError : kOtherIcmp;
}

}  // namespace

std::vector<std::string> ServiceKinds() {
  std::vector<std::string> names(kUnlistedNames.begin(), kUnlistedNames.end());
  for (const Kind& kind : kKinds) names.emplace_back(kind.name);
  return names;
}

size_t ServiceKind(uint8_t protocol, uint16_t port) {
  if (IsIcmp(protocol)) return IcmpKind(protocol == kIcmp, port);
  if (!HasPorts(protocol)) return kNoPort;
  if (kKindOfPort[port] != 0) return kKindOfPort[port];
  if (protocol == kUdp && port >= 33434 && port < 33634) return kTraceroute;
  return port < 1024 ? kLowPort : kHighPort;
}

bool IsRelay(uint32_t service) {
  const uint16_t port = service & 0xFFFF;
  return port == 53 || port == 1080 || port == 3128;
}

}  // namespace neuropulse
