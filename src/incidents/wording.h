// Amounts in words, for reasons and reports.
#pragma once

#include <string>

#include "features/features.h"
#include "incidents/incident_state.h"
#include "neuropulse/incidents.h"

namespace neuropulse {

std::string Rounded(double amount);    // 0.25, 12, 1,230,000
std::string SizeText(double bytes);    // 120 bytes, 3.4 MB
std::string SpanText(double seconds);  // 40 ms, 23 s, 5 min, 2 h
std::string SpanText(Microseconds span);
std::string AmountText(Unit unit, float value);
// A feature's phrase with its amount. "varies by 0%" becomes "hardly varies".
std::string PhraseText(std::string_view phrase, const std::string& amount);
// Whether so many events in that span come at about this interval.
bool FitsInterval(double seconds, size_t events, Microseconds span);
std::string Counted(size_t count, std::string_view thing);    // 1 flow, 1,234 flows
std::string Estimated(size_t count, std::string_view thing);  // Also: about 37,000 hosts

std::string_view DirectionName(Direction direction);
std::string_view StatusName(IncidentStatus status);

// tcp/22, icmp/8, or ip/47.
std::string ServiceText(uint8_t protocol, uint16_t port);
// So that a name cannot pose as an address in brackets, or as a second host.
std::string AsOneWord(const std::string& name);
// The same, but a name over `longest` characters loses its start.
std::string ShortName(const std::string& name, size_t longest);

// "10.0.0.1", "nas (10.0.0.1) and 12 more", or "evil.example via 10.0.0.16:3128".
std::string PartyText(const Party& party, size_t longest = SIZE_MAX);
// 2026-01-05 09:00:00, in UTC.
std::string TimeText(Microseconds time);

}  // namespace neuropulse
