// What all JSON in the store shares. Times are whole numbers of their unit.
#pragma once

#include <chrono>
#include <nlohmann/json.hpp>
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
NP_STORED(Flow, start, duration, originator, responder, protocol, state, sampling_rate, history,
          uid)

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
