#include "decode/protocols/dhcp.h"

#include <string_view>

#include "base/random.h"
#include "net/names.h"

namespace neuropulse {
namespace {

constexpr size_t kDhcpOptionsStart = 240;

struct DhcpOptions {
  enum Type : uint8_t { kRequest = 3, kAcknowledge = 5, kInform = 8 };

  uint8_t type = 0;
  std::string_view host_name;
  std::optional<Address> requested;
  bool names_server = false;
};

// RFC 4702: flags, two codes, and a name as text or as DNS has it.
std::string_view FirstLabel(Cursor fqdn) {
  constexpr uint8_t kIsEncoded = 4;
  const bool is_encoded = (fqdn.U8() & kIsEncoded) != 0;
  fqdn.Take(2);
  const std::string_view name = TextOf(is_encoded ? fqdn.Sized(1) : fqdn.rest());
  return name.substr(0, name.find('.'));
}

DhcpOptions ReadDhcpOptions(Cursor cursor) {
  enum Code : uint8_t {
    kPad = 0,
    kHostName = 12,
    kRequested = 50,
    kType = 53,
    kServer = 54,
    kFqdn = 81,
    kEnd = 255
  };
  DhcpOptions options;
  for (uint8_t code = cursor.U8(); code != kEnd && !cursor.is_cut(); code = cursor.U8()) {
    const ByteSpan data = code == kPad ? ByteSpan() : cursor.Sized(1);
    if (data.empty() || cursor.is_cut()) continue;
    if (code == kType) options.type = data[0];
    if (code == kHostName) options.host_name = TextOf(data);
    if (code == kFqdn && options.host_name.empty()) options.host_name = FirstLabel(Cursor(data));
    if (code == kRequested && data.size() == 4) options.requested = Address::FromV4(data.data());
    options.names_server |= code == kServer;
  }
  options.host_name = options.host_name.substr(0, options.host_name.find('\0'));
  return options;
}

std::optional<Address> AddressAt(ByteSpan message, size_t offset) {
  if (Cursor(message.subspan(offset)).U32() == 0) return std::nullopt;
  return Address::FromV4(&message[offset]);
}

}  // namespace

bool DhcpReader::IsDhcp(ByteSpan message) {
  constexpr uint32_t kMagicCookie = 0x63825363;
  return message.size() > kDhcpOptionsStart && (message[0] == 1 || message[0] == 2) &&
         Cursor(message.subspan(kDhcpOptionsStart - 4)).U32() == kMagicCookie;
}

std::optional<DhcpEvent> DhcpReader::Read(ByteSpan message) {
  using enum DhcpOptions::Type;
  constexpr size_t kClients = 1024;
  constexpr size_t kOwnAddress = 12;
  constexpr size_t kGivenAddress = 16;
  constexpr size_t kHardwareAddress = 28;
  const DhcpOptions options = ReadDhcpOptions(Cursor(message.subspan(kDhcpOptionsStart)));
  const uint64_t hardware_address = Cursor(message.subspan(kHardwareAddress)).Number(6);
  clients_.resize(kClients);
  Client& client = clients_[Random(hardware_address).Next() % kClients];
  if (client.hardware_address != hardware_address) client = {hardware_address, ""};
  const bool is_answer = options.type == kAcknowledge;
  if (!options.host_name.empty() && (!is_answer || client.host_name.empty()))
    client.host_name = HostName(options.host_name);

  // A host that starts up may ask for the address that it had on another network. Only the answer
  // shows whether it gets it.
  std::optional<Address> address;
  if (is_answer) address = AddressAt(message, kGivenAddress);
  if (options.type == kRequest || options.type == kInform) {
    address = options.names_server && options.requested ? options.requested
                                                        : AddressAt(message, kOwnAddress);
  }
  // A new holder that gives no name must not inherit that of the last one.
  const bool is_new_holder = options.type == kRequest && options.names_server;
  if (!address || (client.host_name.empty() && !is_new_holder)) return std::nullopt;
  return DhcpEvent{client.host_name, *address};
}

}  // namespace neuropulse
