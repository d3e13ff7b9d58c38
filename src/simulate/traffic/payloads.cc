#include "simulate/traffic/payloads.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <string_view>
#include <utility>
#include <vector>

#include "base/stable_hash.h"
#include "decode/protocols/ja4.h"
#include "decode/protocols/tls.h"
#include "net/protocols.h"
#include "simulate/traffic/wire.h"

namespace neuropulse::sim {
namespace {

constexpr uint16_t kDnsPointer = 0xC000;
constexpr size_t kDnsQuestionStart = 12;

// Writes the names of one message. An end that was written before becomes a pointer to that.
class DnsNames {
 public:
  // For the offset at which it will stand. Empty for a name that DNS does not allow.
  std::string Write(std::string_view name, size_t offset) {
    if (name.empty() || name.size() > 253) return {};
    Wire labels;
    for (size_t at = 0; name != "." && at <= name.size();) {
      const std::string_view end = name.substr(at);
      const auto [known, is_new] = offsets_.emplace(end, offset + at);
      if (!is_new) return labels.Put(kDnsPointer | known->second, 2).bytes;
      const std::string_view label = end.substr(0, end.find('.'));
      if (label.empty() || label.size() > 63) return {};
      labels.Sized(label, 1);
      at += label.size() + 1;
    }
    return labels.Put(0, 1).bytes;
  }

 private:
  std::map<std::string_view, size_t> offsets_;
};

Exchange EncodeContent(const DnsEvent& dns, uint8_t protocol) {
  constexpr uint16_t kInternet = 1;
  constexpr uint32_t kTtl = 300;
  DnsNames names;
  const std::string name = names.Write(dns.query, kDnsQuestionStart);
  if (name.empty()) return {};
  const auto begin = [&](uint16_t flags, size_t answers) {
    Wire message;
    message.Put(dns.id, 2).Put(flags, 2).Put(1, 2).Put(answers, 2).Put(0, 4);
    message.Put(name).Put(dns.type, 2).Put(kInternet, 2);
    return message;
  };
  const auto framed = [&](const Wire& message) {
    return protocol == kTcp ? Wire().Sized(message.bytes, 2).bytes : message.bytes;
  };
  Exchange exchange{framed(begin(0x0100, 0)), {}};
  if (!dns.code) return exchange;

  Wire reply = begin(0x8180 | (*dns.code & 15), dns.aliases.size() + dns.addresses.size());
  size_t owner = kDnsQuestionStart;  // Where the name that the next record is about begins.
  const auto add = [&](uint16_t type, std::string_view data) {
    reply.Put(kDnsPointer | owner, 2).Put(type, 2).Put(kInternet, 2).Put(kTtl, 4).Sized(data, 2);
  };
  for (const std::string& alias : dns.aliases) {
    constexpr size_t kRecordHeader = 12;
    const std::string labels = names.Write(alias, reply.bytes.size() + kRecordHeader);
    if (labels.empty()) return exchange;
    add(5, labels);
    owner = reply.bytes.size() - labels.size();
  }
  for (const Address& address : dns.addresses)
    add(address.is_v4() ? 1 : 28, Wire().Put(address).bytes);
  exchange.reply = framed(reply);
  return exchange;
}

constexpr uint16_t kTls12 = 0x0303;
constexpr uint16_t kTls13 = 0x0304;
constexpr uint16_t kVersionsExtension = 43;
constexpr uint16_t kKeyShareExtension = 51;
constexpr uint16_t kX25519 = 29;

// It stands for the random values and the keys, which nothing here uses.
constexpr std::string_view kNonce = "simulated traffic, not a secret.";

std::string ListOf(const std::vector<uint16_t>& values, int width) {
  Wire list;
  for (const uint16_t value : values) list.Put(value, 2);
  return Wire().Sized(list.bytes, width).bytes;
}

struct TlsClient {
  explicit TlsClient(size_t number) {
    Random random(number);
    const bool is_modern = number % 4 != 3;
    parts.version = is_modern ? kTls13 : kTls12;
    if (is_modern) parts.ciphers = {0x1301, 0x1302, 0x1303};
    parts.ciphers.push_back(0xC02F);
    // The bits of the number choose among the first six, so no two clients have the same.
    constexpr std::array<uint16_t, 14> kCiphers = {0xC02B, 0xC02C, 0xC030, 0xCCA9, 0xCCA8,
                                                   0xC013, 0xC014, 0xC009, 0xC00A, 0x009C,
                                                   0x009D, 0x002F, 0x0035, 0x000A};
    const uint64_t chosen = random.Next() * kTlsClients + number;
    for (size_t i = 0; i < kCiphers.size(); ++i) {
      if ((chosen >> i & 1) != 0) parts.ciphers.push_back(kCiphers[i]);
    }
    parts.signatures = {0x0403, 0x0804, 0x0401, 0x0503, 0x0805, 0x0501, 0x0806, 0x0601};
    parts.signatures.resize(3 + random.Below(6));

    Add(10, ListOf({kX25519, 23, 24}, 2));  // The groups.
    Add(11, Wire().Put(0x0100, 2).bytes);   // Points are not compressed.
    Add(13, ListOf(parts.signatures, 2));
    // Signed timestamps, encrypt-then-MAC, the extended master secret and session tickets.
    for (const uint16_t type : {18, 22, 23, 35}) {
      if (random.Chance(0.6)) Add(type, "");
    }
    if (is_modern) {
      Add(kVersionsExtension, ListOf({kTls13, kTls12}, 1));
      Add(kKeyShareExtension, Wire().Sized(Wire().Put(kX25519, 2).Sized(kNonce, 2).bytes, 2).bytes);
    }
    ja4 = Ja4(parts);
  }

  void Add(uint16_t type, std::string_view data) {
    parts.extensions.push_back(type);
    extensions.Put(type, 2).Sized(data, 2);
  }

  Ja4Parts parts;  // These three are without the server's name and ALPN.
  Wire extensions;
  std::string ja4;
};

const std::vector<TlsClient>& TlsClients() {
  static const std::vector<TlsClient> clients = [] {
    std::vector<TlsClient> made;
    made.reserve(kTlsClients);
    for (size_t number = 0; number < kTlsClients; ++number) made.emplace_back(number);
    return made;
  }();
  return clients;
}

// The two hashes of a JA4 depend on neither the server's name nor ALPN.
std::string_view HashesOf(std::string_view ja4) { return ja4.substr(ja4.find('_') + 1); }

const TlsClient& ClientWith(std::string_view ja4) {
  const std::string_view hashes = HashesOf(ja4);
  const auto known = std::ranges::find_if(
      TlsClients(), [&](const TlsClient& client) { return HashesOf(client.ja4) == hashes; });
  return known != TlsClients().end() ? *known : TlsClients()[StableHash(hashes) % kTlsClients];
}

std::string HelloRecord(uint8_t type, uint16_t version, const Wire& choices,
                        const Wire& extensions) {
  constexpr uint8_t kHandshake = 22;
  Wire hello;
  hello.Put(version, 2).Put(kNonce).Put(0, 1).Put(choices.bytes).Sized(extensions.bytes, 2);
  const std::string message = Wire().Put(type, 1).Sized(hello.bytes, 3).bytes;
  return Wire().Put(kHandshake, 1).Put(version, 2).Sized(message, 2).bytes;
}

Exchange EncodeContent(const TlsEvent& tls, uint8_t protocol) {
  if (protocol != kTcp) return {};
  const TlsClient& client = ClientWith(tls.ja4);
  Wire offered;
  const auto offer = [&](uint16_t type, const Wire& item) {
    offered.Put(type, 2).Sized(Wire().Sized(item.bytes, 2).bytes, 2);
  };
  if (tls.server_name && !tls.server_name->empty())
    offer(kServerNameExtension, Wire().Put(0, 1).Sized(*tls.server_name, 2));
  if (!tls.alpn.empty()) offer(kAlpnExtension, Wire().Sized(tls.alpn.substr(0, 255), 1));
  offered.Put(client.extensions.bytes);
  Exchange exchange;
  exchange.request = HelloRecord(
      kClientHello, kTls12, Wire().Put(ListOf(client.parts.ciphers, 2)).Put(0x0100, 2), offered);
  if (tls.version == 0) return exchange;

  Wire agreed;
  const bool is_modern = tls.version >= kTls13;
  if (is_modern) {
    agreed.Put(kVersionsExtension, 2).Put(2, 2).Put(tls.version, 2);
    agreed.Put(kKeyShareExtension, 2).Sized(Wire().Put(kX25519, 2).Sized(kNonce, 2).bytes, 2);
  }
  exchange.reply = HelloRecord(kServerHello, std::min(tls.version, kTls12),
                               Wire().Put(is_modern ? 0x1301 : 0xC02F, 2).Put(0, 1), agreed);
  return exchange;
}

Exchange EncodeContent(const HttpEvent& http, uint8_t protocol) {
  if (protocol != kTcp) return {};
  Exchange exchange;
  if (http.status != 0)
    exchange.reply =
        fmt::format("HTTP/1.1 {} {}\r\n\r\n", http.status, http.status == 200 ? "OK" : "");
  if (http.method.empty()) return exchange;

  const auto authority = [](const std::optional<std::string>& host) {
    const std::string text = host.value_or("");
    return text.find(':') == std::string::npos ? text : '[' + text + ']';
  };
  const std::string host = authority(http.host);
  const std::string target = !http.is_proxied           ? "/"
                             : http.method == "CONNECT" ? host + ":443"
                                                        : "http://" + host + '/';
  std::string& head = exchange.request;
  head = fmt::format("{} {} HTTP/1.1\r\n", http.method, target);
  if (!host.empty()) head += "Host: " + host + "\r\n";
  if (http.user_agent && !http.user_agent->empty())
    head += "User-Agent: " + *http.user_agent + "\r\n";
  if (const std::string referrer = authority(http.referrer); !referrer.empty())
    head += "Referer: http://" + referrer + "/\r\n";
  head += "\r\n";
  return exchange;
}

// A DHCPINFORM, in which a host gives its name and the address that it has.
Exchange EncodeContent(const DhcpEvent& dhcp, uint8_t protocol) {
  constexpr size_t kFixedBytes = 236;
  if (protocol != kUdp || !dhcp.address.is_v4() || dhcp.host_name.empty()) return {};
  Wire message;
  message.Put(0x01010600, 4).Put(dhcp.address).Put(0, 4).Put(dhcp.address);
  message.Put(std::string(12, 0)).Put(0x0200, 2).Put(dhcp.address);  // The last six are a MAC.
  message.bytes.resize(kFixedBytes);
  message.Put(0x63825363, 4).Put(53, 1).Put(1, 1).Put(8, 1);
  message.Put(12, 1).Sized(dhcp.host_name.substr(0, 255), 1).Put(255, 1);
  return {std::move(message.bytes), {}};
}

}  // namespace

Exchange Encode(const Event& event, uint8_t protocol) {
  return std::visit([&](const auto& content) { return EncodeContent(content, protocol); },
                    event.content);
}

TlsEvent HandshakeOfClient(size_t client, const std::string& server_name, const std::string& alpn) {
  Ja4Parts parts = TlsClients()[client % kTlsClients].parts;
  if (!server_name.empty()) parts.extensions.push_back(kServerNameExtension);
  if (!alpn.empty()) parts.extensions.push_back(kAlpnExtension);
  parts.alpn = alpn;
  const uint16_t version = parts.version;
  return {server_name, alpn, Ja4(std::move(parts)), version};
}

}  // namespace neuropulse::sim
