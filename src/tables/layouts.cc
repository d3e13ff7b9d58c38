#include "tables/layouts.h"

#include <algorithm>
#include <array>
#include <iterator>
#include <sstream>

#include "io/text.h"

namespace neuropulse {
namespace {

constexpr std::string_view kNslColumns =
    "duration protocol_type service flag src_bytes dst_bytes land wrong_fragment urgent hot "
    "num_failed_logins logged_in num_compromised root_shell su_attempted num_root "
    "num_file_creations num_shells num_access_files num_outbound_cmds is_host_login is_guest_login "
    "count srv_count serror_rate srv_serror_rate rerror_rate srv_rerror_rate same_srv_rate "
    "diff_srv_rate srv_diff_host_rate dst_host_count dst_host_srv_count dst_host_same_srv_rate "
    "dst_host_diff_srv_rate dst_host_same_src_port_rate dst_host_srv_diff_host_rate "
    "dst_host_serror_rate dst_host_srv_serror_rate dst_host_rerror_rate dst_host_srv_rerror_rate "
    "class difficulty";

constexpr std::string_view kUnswColumns =
    "srcip sport dstip dsport proto state dur sbytes dbytes sttl dttl sloss dloss service Sload "
    "Dload Spkts Dpkts swin dwin stcpb dtcpb smeansz dmeansz trans_depth res_bdy_len Sjit Djit "
    "Stime Ltime Sintpkt Dintpkt tcprtt synack ackdat is_sm_ips_ports ct_state_ttl "
    "ct_flw_http_mthd is_ftp_login ct_ftp_cmd ct_srv_src ct_srv_dst ct_dst_ltm ct_src_ltm "
    "ct_src_dport_ltm ct_dst_sport_ltm ct_dst_src_ltm attack_cat Label";

constexpr std::array<std::pair<std::string_view, std::string_view>, 4> kNslFamilies = {{
    {"dos", "apache2 back land mailbomb neptune pod processtable smurf teardrop udpstorm"},
    {"probe", "ipsweep mscan nmap portsweep saint satan"},
    {"r2l",
     "ftp_write guess_passwd imap multihop named phf sendmail snmpgetattack snmpguess spy "
     "warezclient warezmaster worm xlock xsnoop"},
    {"u2r", "buffer_overflow httptunnel loadmodule perl ps rootkit sqlattack xterm"},
}};

std::vector<std::string> Words(std::string_view text) {
  std::istringstream stream{std::string(text)};
  return {std::istream_iterator<std::string>(stream), {}};
}

const std::vector<TableLayout>& Layouts() {
  static const std::vector<TableLayout> layouts = {
      {.name = "NSL-KDD",
       .signature = {"protocoltype", "dsthostsrvrerrorrate"},
       .labels = {"class", "label", "labels", "attack", "attacktype", "outcome"},
       .leaks = {"difficulty", "difficultylevel", "level", "lastflag", "successpred"}},
      {.name = "UNSW-NB15",
       .signature = {"ctstatettl", "issmipsports"},
       .labels = {"attackcat", "label"},
       .leaks = {}},
      // The names and subjects are those of the testbed's own victims.
      {.name = "ToN-IoT",
       .signature = {"connstate", "dnsqclass", "weirdaddl"},
       .labels = {"type", "label"},
       .leaks = {"dnsquery", "sslsubject", "sslissuer", "httpuri"}},
      {.name = "CICFlowMeter",
       .signature = {"flowduration", "flowiatmean"},
       .labels = {"label", "activity", "class"},
       .leaks = {"attemptedcategory", "stage", "inbound", "simillarhttp"}},
      {.name = "", .signature = {}, .labels = {"label", "class"}, .leaks = {}},
  };
  return layouts;
}

}  // namespace

std::string ColumnKey(std::string_view name) {
  std::string key = Folded(name);
  std::erase_if(
      key, [](char c) { return std::string_view(" _-./#\n").find(c) != std::string_view::npos; });
  return key;
}

const TableLayout& FindLayout(std::span<const std::string> keys) {
  const auto present = [&](std::string_view key) {
    return std::ranges::find(keys, key) != keys.end();
  };
  return *std::ranges::find_if(Layouts(), [&](const TableLayout& layout) {
    return std::ranges::all_of(layout.signature, present);
  });
}

std::vector<std::string> ImpliedColumns(std::span<const std::string> row) {
  while (row.back().empty()) row = row.first(row.size() - 1);
  std::vector<std::string> names;
  // The last two columns of each are answers, which a file to be scored may lack.
  if (row.size() >= 41 && row.size() <= 43) {
    const std::string protocol = Folded(row[1]);
    if (protocol == "tcp" || protocol == "udp" || protocol == "icmp") names = Words(kNslColumns);
  } else if (row.size() >= 47 && row.size() <= 49 && std::ranges::count(row[0], '.') == 3) {
    names = Words(kUnswColumns);
  }
  names.resize(std::min(names.size(), row.size()));
  return names;
}

std::string_view NslFamily(std::string_view type) {
  for (const auto& [family, types] : kNslFamilies) {
    if (std::ranges::count(Words(types), type) > 0) return family;
  }
  return type;
}

}  // namespace neuropulse
