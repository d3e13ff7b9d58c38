#include "decode/decoder.h"

#include <numeric>

namespace neuropulse {
namespace {

constexpr size_t kMostLayers = 64;

// In the order of Layer.
constexpr std::array kDecoders = {
    DecodeEthernet, DecodeLoopback, DecodeSll,      DecodeSll2,           DecodeNflog,
    DecodePktap,    DecodePpi,      DecodeRadiotap, DecodeWifi,           DecodeWifiSubframe,
    DecodeVlan,     DecodeVnTag,    DecodeTimeTag,  DecodeSnap,           DecodeMpls,
    DecodePppoe,    DecodePpp,      DecodeIp,       DecodeIpv6Option,     DecodeIpv6Fragment,
    DecodeTcp,      DecodeUdp,      DecodeIcmp,     DecodeOtherTransport, DecodeGre,
    DecodeVxlan,    DecodeGeneve,   DecodeGtpU,     DecodeTzsp,           DecodeHpErm};
static_assert(kDecoders.size() == static_cast<size_t>(Layer::kDone));

// It tells a wrong link type, or a tag that we do not know, from a frame that has nothing for us.
bool HidesIp(const Bytes& bytes) {
  constexpr size_t kLongestHeaders = 160;
  for (size_t at = 0; at <= kLongestHeaders && bytes.Has(at); ++at) {
    if (HasIpAt(bytes, at)) return true;
  }
  return false;
}

}  // namespace

size_t Decoder::Counts::From(Layer first) const {
  return std::reduce(ended_.begin() + static_cast<std::ptrdiff_t>(first), ended_.end());
}

Decoder::Counts Decoder::Counts::Since(const Counts& earlier) const {
  Counts since;
  std::ranges::transform(ended_, earlier.ended_, since.ended_.begin(), std::minus());
  return since;
}

Layer Decoder::DecodeLayers(Layer first, Frame& frame) {
  Layer layer = first;
  for (size_t depth = 0; layer < Layer::kDone; ++depth) {
    layer = depth < kMostLayers ? kDecoders[static_cast<size_t>(layer)](frame) : Layer::kTooDeep;
  }
  if (layer >= Layer::kTruncated && frame.carrier) packets_.push_back(*frame.carrier);
  return layer;
}

// A mirror's datagrams are how a capture is delivered, and no traffic of the network. But anyone
// can send datagrams of that form, so they are left out only while they bring most of the capture.
void Decoder::LeaveOutMirror(size_t index) {
  mirrored_ += index + 1 < packets_.size() ? 1 : 0;
  if (2 * mirrored_ > with_packets_)
    packets_.erase(packets_.begin() + static_cast<std::ptrdiff_t>(index));
}

std::span<const Packet> Decoder::Decode(Layer first, Microseconds time, Bytes bytes) {
  packets_.clear();
  fragments_.ForgetJoined();
  Frame frame(time, bytes, fragments_, packets_);
  Layer end = DecodeLayers(first, frame);
  for (Bytes later = frame.later_subframes; later.Has(1);) {
    Frame subframe(time, later, fragments_, packets_);
    DecodeLayers(Layer::kWifiSubframe, subframe);
    later = subframe.later_subframes;
  }
  if (frame.mirror) LeaveOutMirror(*frame.mirror);
  const bool is_other = end == Layer::kNotIp || end == Layer::kUnknown;
  if (is_other && !packets_.empty()) end = Layer::kDone;
  if ((is_other || end == Layer::kMalformed) && frame.packet.ip_bytes == 0 && packets_.empty() &&
      HidesIp(bytes))
    end = Layer::kHiddenIp;
  counts_.Add(end);
  with_packets_ += packets_.empty() ? 0 : 1;
  return packets_;
}

}  // namespace neuropulse
