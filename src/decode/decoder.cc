#include "decode/decoder.h"

#include <pcap/dlt.h>

#include <array>

namespace neuropulse {
namespace {

constexpr size_t kMostLayers = 64;

// In the order of Layer.
constexpr std::array kDecoders = {
    DecodeEthernet, DecodeLoopback,       DecodeSll,          DecodeSll2,  DecodeVlan,
    DecodeVnTag,    DecodeSnap,           DecodeMpls,         DecodePppoe, DecodePpp,
    DecodeIp,       DecodeIpv6Option,     DecodeIpv6Fragment, DecodeTcp,   DecodeUdp,
    DecodeIcmp,     DecodeOtherTransport, DecodeGre,          DecodeVxlan, DecodeGeneve,
    DecodeGtpU};
static_assert(kDecoders.size() == static_cast<size_t>(Layer::kDone));

}  // namespace

std::optional<Layer> FirstLayer(int link_type) {
  switch (link_type) {
    case DLT_EN10MB:
      return Layer::kEthernet;
    case DLT_NULL:
    case DLT_LOOP:
      return Layer::kLoopback;
    case DLT_LINUX_SLL:
      return Layer::kSll;
    case DLT_LINUX_SLL2:
      return Layer::kSll2;
    case DLT_PPP:
    case DLT_PPP_SERIAL:
      return Layer::kPpp;
    case DLT_PPP_ETHER:
      return Layer::kPppoe;
    case DLT_RAW:
    case DLT_IPV4:
    case DLT_IPV6:
      return Layer::kIp;
    default:
      return std::nullopt;
  }
}

std::span<const Packet> Decoder::Decode(Layer first, Microseconds time, Bytes bytes) {
  packets_.clear();
  Frame frame(time, bytes, fragments_, packets_);
  Layer layer = first;
  for (size_t depth = 0; layer < Layer::kDone; ++depth) {
    layer = depth < kMostLayers ? kDecoders[static_cast<size_t>(layer)](frame) : Layer::kTooDeep;
  }
  if (layer >= Layer::kTruncated && frame.carrier) packets_.push_back(*frame.carrier);
  ++counts_.frames;
  counts_.not_ip += layer == Layer::kNotIp && packets_.empty() ? 1 : 0;
  counts_.truncated += layer == Layer::kTruncated ? 1 : 0;
  counts_.malformed += layer == Layer::kMalformed ? 1 : 0;
  counts_.too_deep += layer == Layer::kTooDeep ? 1 : 0;
  return packets_;
}

}  // namespace neuropulse
