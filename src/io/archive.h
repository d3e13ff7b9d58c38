// A class that the service saves lists its fields in a member template Serialize(), for cereal.
// Those lists are the format of the saved state: see docs/operations.md.
#pragma once

#define CEREAL_SERIALIZE_FUNCTION_NAME Serialize

#include <cereal/archives/binary.hpp>
#include <cereal/types/array.hpp>
#include <cereal/types/chrono.hpp>
#include <cereal/types/deque.hpp>
#include <cereal/types/map.hpp>
#include <cereal/types/optional.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/vector.hpp>

#include "neuropulse/incidents.h"

namespace neuropulse {

using Saver = cereal::BinaryOutputArchive;
using Loader = cereal::BinaryInputArchive;

template <typename Archive>
void Serialize(Archive& archive, Address& address) {
  archive(address.bytes);
}

template <typename Archive>
void Serialize(Archive& archive, Flow& flow) {
  archive(flow.start, flow.duration, flow.protocol, flow.state, flow.sampling_rate, flow.history,
          flow.uid);
  for (FlowEnd* end : {&flow.originator, &flow.responder})
    archive(end->address, end->port, end->packets, end->ip_bytes, end->payload_bytes);
}

}  // namespace neuropulse
