#include "decode/protocols/dns.h"

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <utility>

#include "net/names.h"

namespace neuropulse {
namespace {

constexpr uint16_t kTypeA = 1;
constexpr uint16_t kTypeCname = 5;
constexpr uint16_t kTypeAaaa = 28;
constexpr uint8_t kPointerMark = 0xC0;

// Returns the name's bytes up to its end or its first pointer.
ByteSpan SkipName(Cursor& cursor) {
  const ByteSpan from = cursor.rest();
  uint8_t size = cursor.U8();
  for (; size != 0 && size < kPointerMark; size = cursor.U8()) cursor.Take(size);
  if (size != 0) cursor.U8();
  return from.first(from.size() - cursor.rest().size());
}

// `from` lies in the message. The limits on size and on pointers bound the work for a loop.
std::optional<std::string> ReadName(ByteSpan message, ByteSpan from) {
  constexpr uint8_t kLongestLabel = 63;
  constexpr int kMostPointers = 32;
  std::array<char, 255> name{};
  size_t length = 0;
  Cursor cursor(from);
  for (int pointers = 0; pointers <= kMostPointers;) {
    const uint8_t size = cursor.U8();
    if (cursor.is_cut()) break;
    if (size == 0) return length == 0 ? "." : HostName({name.data(), length});
    if (size >= kPointerMark) {
      const size_t offset = (size - kPointerMark) << 8 | cursor.U8();
      if (cursor.is_cut() || offset < kDnsHeaderBytes || offset >= message.size()) break;
      cursor = Cursor(message.subspan(offset));
      ++pointers;
      continue;
    }
    const ByteSpan label = cursor.Take(size);
    if (size > kLongestLabel || length + size >= name.size()) break;
    std::ranges::copy(label, name.begin() + length);
    length += size;
    name[length++] = '.';
  }
  return std::nullopt;
}

// NetBIOS has the same form, but its names are 32 letters that encode others.
bool IsNetbios(const DnsEvent& lookup) {
  return (lookup.type == 32 || lookup.type == 33) &&
         std::min(lookup.query.find_first_not_of("abcdefghijklmnop"), lookup.query.size()) == 32;
}

// Only the records on the chain from the question count, since a server may add any others.
void AddAnswer(ByteSpan message, ByteSpan owner, uint16_t type, ByteSpan data, DnsEvent& lookup,
               ByteSpan& known_owner) {
  constexpr size_t kMostAliases = 10;
  constexpr size_t kMostAddresses = 64;
  const bool is_address =
      (type == kTypeA && data.size() == 4) || (type == kTypeAaaa && data.size() == 16);
  if (is_address ? lookup.addresses.size() == kMostAddresses
                 : type != kTypeCname || lookup.aliases.size() == kMostAliases)
    return;
  // Most records repeat the pointer of the one before, which saves reading their name.
  if (!std::ranges::equal(owner, known_owner)) {
    const std::optional<std::string> name = ReadName(message, owner);
    if (!name || (*name != lookup.query && std::ranges::count(lookup.aliases, *name) == 0)) return;
    known_owner = owner;
  }
  if (is_address) {
    lookup.addresses.push_back((type == kTypeA ? Address::FromV4 : Address::FromV6)(data.data()));
  } else if (const std::optional<std::string> alias = ReadName(message, data)) {
    lookup.aliases.emplace_back(ForFlow(*alias));
  }
}

}  // namespace

bool MayBeDns(ByteSpan message) {
  constexpr uint8_t kHighestOpcode = 5;
  constexpr uint8_t kMostQuestions = 128;
  return message.size() > kDnsHeaderBytes && (message[4] | message[8] | message[10]) == 0 &&
         message[5] >= 1 && message[5] <= kMostQuestions &&
         (message[2] >> 3 & 15) <= kHighestOpcode;
}

DnsMessage ReadDns(ByteSpan message, bool is_mdns) {
  if (!MayBeDns(message)) return {};
  Cursor cursor(message);
  const uint16_t id = cursor.U16();
  const uint16_t flags = cursor.U16();
  const size_t questions = cursor.U16();
  const size_t answers = cursor.U16();
  size_t records = answers + cursor.U16();
  records += cursor.U16();

  DnsMessage result{.is_response = (flags & 0x8000) != 0, .lookups = {}};
  bool has_usual_classes = true;
  for (size_t question = 0; question < questions; ++question) {
    const ByteSpan asked = SkipName(cursor);
    const uint16_t type = cursor.U16();
    const uint16_t of_class = cursor.U16() & 0x7FFF;  // mDNS has a flag in the top bit.
    if (question > 0 && !is_mdns) continue;
    std::optional<std::string> name = ReadName(message, asked);
    if (!name || cursor.is_cut()) return result;
    DnsEvent lookup{std::move(*name), id, type};
    if (IsNetbios(lookup)) return {};
    if (result.is_response) lookup.code = flags & 15;
    has_usual_classes &= type != 0 && (of_class == 1 || of_class == 3 || of_class == 255);
    result.lookups.push_back(std::move(lookup));
  }
  static constexpr std::array<uint8_t, 2> kFirstQuestion = {kPointerMark, kDnsHeaderBytes};
  ByteSpan known_owner = kFirstQuestion;
  for (size_t record = 0; record < records && !cursor.is_cut(); ++record) {
    const ByteSpan owner = SkipName(cursor);
    const uint16_t type = cursor.U16();
    cursor.Take(6);  // The class and the TTL.
    const ByteSpan data = cursor.Sized(2);
    if (!cursor.is_cut() && result.is_response && record < answers)
      AddAnswer(message, owner, type, data, result.lookups.front(), known_owner);
  }
  result.is_exact = has_usual_classes && cursor.empty() && !cursor.is_cut();
  return result;
}

}  // namespace neuropulse
