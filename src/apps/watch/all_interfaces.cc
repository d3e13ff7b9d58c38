#include "apps/watch/all_interfaces.h"

#include <fmt/format.h>
#include <ifaddrs.h>
#include <linux/ethtool.h>
#include <linux/if_link.h>
#include <linux/sockios.h>
#include <net/if.h>
#include <net/if_arp.h>
#include <netpacket/packet.h>
#include <sys/ioctl.h>

#include <cerrno>
#include <cstring>
#include <memory>
#include <string_view>

namespace neuropulse {
namespace {

bool IsBridge(int socket, std::string_view name) {
  ethtool_drvinfo driver{.cmd = ETHTOOL_GDRVINFO};
  ifreq request{};
  name.copy(request.ifr_name, IFNAMSIZ - 1);
  request.ifr_data = reinterpret_cast<char*>(&driver);
  return ioctl(socket, SIOCETHTOOL, &request) == 0 && std::string_view(driver.driver) == "bridge";
}

}  // namespace

AllInterfaces::AllInterfaces(int socket, Metrics& metrics) : socket_(socket), metrics_(metrics) {
  Scan();
}

void AllInterfaces::Tick(Clock::time_point now) {
  if (now - scanned_at_ < std::chrono::seconds(2)) return;
  scanned_at_ = now;
  Scan();
}

// A bridge's ports show its traffic already, and in this mode it would pass all of that to the
// host.
void AllInterfaces::MakePromiscuous(const char* name, int index) {
  if (IsBridge(socket_, name)) return;
  const packet_mreq request{.mr_ifindex = index, .mr_type = PACKET_MR_PROMISC};
  if (setsockopt(socket_, SOL_PACKET, PACKET_ADD_MEMBERSHIP, &request, sizeof request) != 0 &&
      errno != ENODEV) {
    metrics_.log().Write(fmt::format(
        "warning: {}: cannot make it promiscuous, so it shows only this host's traffic: {}", name,
        std::strerror(errno)));
  }
}

void AllInterfaces::Scan() {
  ifaddrs* first = nullptr;
  if (getifaddrs(&first) != 0) {
    return metrics_.SetHealthError(
        "interfaces", fmt::format("cannot list the interfaces: {}", std::strerror(errno)));
  }
  metrics_.ClearHealthError("interfaces");
  const std::unique_ptr<ifaddrs, decltype(&freeifaddrs)> list(first, freeifaddrs);
  std::map<int, uint32_t> drops;
  for (const ifaddrs* entry = first; entry != nullptr; entry = entry->ifa_next) {
    if (entry->ifa_addr == nullptr || entry->ifa_addr->sa_family != AF_PACKET) continue;
    const auto& link = *reinterpret_cast<const sockaddr_ll*>(entry->ifa_addr);
    const auto* counts = static_cast<const rtnl_link_stats*>(entry->ifa_data);
    // These are the two that libpcap adds up.
    const uint32_t dropped =
        counts != nullptr ? counts->rx_missed_errors + counts->rx_fifo_errors : 0;
    drops[link.sll_ifindex] = dropped;
    if (const auto known = drops_.find(link.sll_ifindex); known == drops_.end()) {
      if (link.sll_hatype == ARPHRD_ETHER) MakePromiscuous(entry->ifa_name, link.sll_ifindex);
    } else if (dropped > known->second) {
      metrics_.Drop(Loss::kInterfaceDrop, dropped - known->second, entry->ifa_name);
    }
  }
  drops_ = std::move(drops);
}

}  // namespace neuropulse
