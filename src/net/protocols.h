// Facts about IP protocols that the meter and the log readers share.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "neuropulse/flows.h"

namespace neuropulse {

inline constexpr uint8_t kIcmp = 1;
inline constexpr uint8_t kTcp = 6;
inline constexpr uint8_t kUdp = 17;
inline constexpr uint8_t kIcmp6 = 58;
inline constexpr uint8_t kSctp = 132;
inline constexpr uint8_t kUnnamedProtocol = 255;  // For a log that does not say which it is.

inline constexpr uint8_t kFin = 0x01;
inline constexpr uint8_t kSyn = 0x02;
inline constexpr uint8_t kRst = 0x04;
inline constexpr uint8_t kPush = 0x08;
inline constexpr uint8_t kAck = 0x10;

// In the order of FlowState.
inline constexpr std::array<std::string_view, 14> kStateNames = {
    "S0",   "S1",     "SF",    "REJ", "S2",  "S3",  "RSTO",
    "RSTR", "RSTOS0", "RSTRH", "SH",  "SHR", "OTH", "unknown"};

inline bool IsIcmp(uint8_t protocol) { return protocol == kIcmp || protocol == kIcmp6; }
inline bool HasPorts(uint8_t protocol) {
  return protocol == kTcp || protocol == kUdp || protocol == kSctp;
}

// The type that answers this one, or that it answers.
std::optional<uint8_t> IcmpPartner(uint8_t protocol, uint16_t type);

bool IsIcmpRequest(uint8_t protocol, uint16_t type);

// Whether a packet between these ports, with no handshake to go by, comes from a server.
bool ComesFromServer(uint8_t protocol, uint16_t source_port, uint16_t destination_port);

// Multicast, or IPv4's limited broadcast. Such an address never starts a flow.
bool IsGroupAddress(const Address& address);

// Loopback, or an address that stands for no host, such as 0.0.0.0 and ::.
bool IsLoopbackOrUnset(const Address& address);

// With zeros after the first `bits` of all 128.
Address FirstBits(Address address, size_t bits);

// Whether all TCP packets of this end had neither data nor options, as resets do and SYNs seldom.
bool HasBareHeaders(const FlowEnd& end);

// The state of a flow that is not TCP.
FlowState StateWithoutHandshake(const Flow& flow);

}  // namespace neuropulse
