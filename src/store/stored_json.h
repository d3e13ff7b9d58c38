// What all JSON in the store shares. Times are whole numbers of their unit.
#pragma once

#include <array>
#include <chrono>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <string_view>

#include "base/fail.h"
#include "neuropulse/flows.h"

// The library finds these by their names.
// NOLINTBEGIN(readability-identifier-naming)
template <typename Rep, typename Period>
struct nlohmann::adl_serializer<std::chrono::duration<Rep, Period>> {
  static void to_json(json& value, std::chrono::duration<Rep, Period> time) {
    value = time.count();
  }
  static void from_json(const json& value, std::chrono::duration<Rep, Period>& time) {
    time = std::chrono::duration<Rep, Period>(value.get<Rep>());
  }
};

template <typename Value>
struct nlohmann::adl_serializer<std::optional<Value>> {
  static void to_json(json& value, const std::optional<Value>& given) {
    value = given ? json(*given) : json();
  }
  static void from_json(const json& value, std::optional<Value>& result) {
    result = value.is_null() ? std::nullopt : std::optional(value.get<Value>());
  }
};

namespace neuropulse {

using StoredJson = nlohmann::json;

inline void to_json(StoredJson& value, const Address& address) { value = address.ToString(); }
inline void from_json(const StoredJson& value, Address& address) {
  address = Address::Parse(value.get<std::string>()).value_or(Address());
}

// NOLINTEND(readability-identifier-naming)

// A value that the text lacks keeps its default.
#define NP_STORED NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT
NP_STORED(FlowEnd, address, port, packets, ip_bytes, payload_bytes)
NP_STORED(ClientMessage, milliseconds, bytes)
NP_STORED(DnsEvent, query, id, type, code, aliases, addresses)
NP_STORED(TlsEvent, server_name, alpn, ja4, version, is_quic)
NP_STORED(HttpEvent, method, host, user_agent, referrer, status, is_proxied)
NP_STORED(DhcpEvent, host_name, address)

// NOLINTBEGIN(readability-identifier-naming)
inline void to_json(StoredJson& value, const Event& event) {
  constexpr std::array kKinds = {"dns", "tls", "http", "dhcp"};
  value = {{"time", event.time}};
  std::visit([&](const auto& content) { value[kKinds[event.content.index()]] = content; },
             event.content);
}
inline void from_json(const StoredJson& value, Event& event) {
  event.time = value.at("time");
  if (value.contains("dns")) event.content = value["dns"].get<DnsEvent>();
  if (value.contains("tls")) event.content = value["tls"].get<TlsEvent>();
  if (value.contains("http")) event.content = value["http"].get<HttpEvent>();
  if (value.contains("dhcp")) event.content = value["dhcp"].get<DhcpEvent>();
}
// NOLINTEND(readability-identifier-naming)

NP_STORED(Flow, start, duration, originator, responder, protocol, state, sampling_rate, history,
          uid, service, server_name, is_proxied, events, messages)

inline std::string Dump(const StoredJson& value) {
  return value.dump(-1, ' ', /*ensure_ascii=*/false, StoredJson::error_handler_t::replace);
}

// Throws Error for damaged text.
template <typename Value>
Value ParseStored(std::string_view text) {
  try {
    return StoredJson::parse(text).get<Value>();
  } catch (const std::exception& error) {
    Fail("a stored value is damaged: {}", error.what());
  }
}

}  // namespace neuropulse
