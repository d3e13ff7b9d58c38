#include <openssl/evp.h>
#include <openssl/sha.h>

#include <tuple>
#include <utility>
#include <vector>

#include "net/protocols.h"
#include "neuropulse/flows.h"

namespace neuropulse {

std::string CommunityId(const Flow& flow) {
  if (flow.protocol == kUnnamedProtocol) return "";
  const FlowEnd* first = &flow.originator;
  const FlowEnd* second = &flow.responder;
  const bool one_way = IsIcmp(flow.protocol) && !IcmpPartner(flow.protocol, first->port);
  if (!one_way && std::tie(second->address, second->port) < std::tie(first->address, first->port)) {
    std::swap(first, second);
  }
  std::vector<uint8_t> message = {0, 0};  // The seed.
  for (const FlowEnd* end : {first, second}) {
    const auto& bytes = end->address.bytes;
    message.insert(message.end(), bytes.end() - (end->address.is_v4() ? 4 : 16), bytes.end());
  }
  message.insert(message.end(), {flow.protocol, 0});
  for (const FlowEnd* end : {first, second}) {
    if (!HasPorts(flow.protocol) && !IsIcmp(flow.protocol)) break;
    message.insert(message.end(),
                   {static_cast<uint8_t>(end->port >> 8), static_cast<uint8_t>(end->port)});
  }
  std::array<uint8_t, SHA_DIGEST_LENGTH> digest{};
  SHA1(message.data(), message.size(), digest.data());
  std::array<uint8_t, 2 * SHA_DIGEST_LENGTH> base64{};
  const int length = EVP_EncodeBlock(base64.data(), digest.data(), digest.size());
  return "1:" + std::string(base64.begin(), base64.begin() + length);
}

}  // namespace neuropulse
