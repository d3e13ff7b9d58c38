// Fills in what Zeek would have logged, for tools that log less.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "neuropulse/flows.h"

namespace neuropulse {

// For a tool that counts whole frames. Takes an Ethernet header off each packet.
void RemoveLinkHeaders(Flow& flow);

// From the IP bytes, with headers of the usual size.
void EstimatePayload(Flow& flow);

// Of one packet's IP and transport headers, as a rule.
uint64_t UsualHeaderBytes(const Flow& flow);
uint64_t LeastHeaderBytes(const Flow& flow);

// Whether its packets are too long to be headers alone.
bool CarriesData(const FlowEnd& end);

// The TCP flags whose initials are in `letters`.
uint8_t FlagsOf(std::string_view letters);
std::string LettersOf(uint8_t flags);

// Sets the state and history from the TCP flags that each end ever sent. Needs the counts. TCP
// without any flag has the state kUnknown.
void EstimateState(Flow& flow, uint8_t originator_flags, uint8_t responder_flags);

// Sets the ports of an ICMP flow.
void SetIcmp(Flow& flow, uint8_t type, uint8_t code);

}  // namespace neuropulse
