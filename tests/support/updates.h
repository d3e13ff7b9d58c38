#pragma once

#include <array>
#include <bit>
#include <cmath>

#include "net/flow_update.h"
#include "net/protocols.h"

namespace neuropulse {

inline Address Host(uint32_t number) {
  return Address::FromV4(std::bit_cast<std::array<uint8_t, 4>>(number << 8 | 10).data());
}

inline Microseconds At(double seconds) {
  return Microseconds(std::llround((1.7e9 + seconds) * 1e6));
}

// A SYN that gets no answer.
inline FlowUpdate Probe(double seconds, uint32_t from, uint32_t to, uint16_t port = 80) {
  return {.flow = {.start = At(seconds),
                   .originator = {Host(from), 40'000, 1, 44},
                   .responder = {Host(to), port},
                   .protocol = kTcp,
                   .state = FlowState::kS0,
                   .history = "S"}};
}

// A connection with data in both directions.
inline FlowUpdate Exchange(double seconds, uint32_t from, uint32_t to, uint16_t port = 80,
                           uint64_t sent = 300) {
  return {.flow = {.start = At(seconds),
                   .originator = {Host(from), 40'000, 5, sent + 200, sent},
                   .responder = {Host(to), port, 5, 1200, 1000},
                   .protocol = kTcp,
                   .state = FlowState::kSf,
                   .history = "ShADadFf"}};
}

// The same flow, from outside the private networks.
inline FlowUpdate FromStranger(FlowUpdate update) {
  update.flow.originator.address.bytes[12] = 100;
  return update;
}

}  // namespace neuropulse
