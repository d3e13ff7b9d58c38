#include "sources/capture_file.h"

#include <algorithm>
#include <boost/endian/conversion.hpp>
#include <cstring>
#include <utility>

#include "base/fail.h"

namespace neuropulse {
namespace {

using boost::endian::endian_reverse;

constexpr uint32_t kPcapMagic = 0xA1B2C3D4;
constexpr uint32_t kNanosecondMagic = 0xA1B23C4D;
constexpr uint32_t kModifiedMagic = 0xA1B2CD34;  // Its records have eight more bytes of header.
constexpr size_t kPcapHeader = 24;

constexpr uint32_t kSectionBlock = 0x0A0D0D0A;
constexpr uint32_t kInterfaceBlock = 1;
constexpr uint32_t kObsoletePacketBlock = 2;
constexpr uint32_t kSimplePacketBlock = 3;
constexpr uint32_t kEnhancedPacketBlock = 6;
constexpr uint32_t kByteOrderMagic = 0x1A2B3C4D;

constexpr uint32_t kLongestBlock = 16 << 20;

bool IsPcapMagic(uint32_t magic) {
  return magic == kPcapMagic || magic == kNanosecondMagic || magic == kModifiedMagic;
}

bool StartsPcap(uint32_t word) { return IsPcapMagic(word) || IsPcapMagic(endian_reverse(word)); }

}  // namespace

bool IsCapture(InputFile& file) {
  uint32_t magic = 0;
  file.Peek(sizeof magic).copy(reinterpret_cast<char*>(&magic), sizeof magic);
  return magic == kSectionBlock || StartsPcap(magic);
}

Microseconds CaptureFile::Interface::TimeOf(uint64_t ticks) const {
  constexpr __int128_t kLatest = int64_t{1} << 57;  // Past the year 6000, and far from overflow.
  const __int128_t micros =
      ticks_per_second == 1'000'000 ? ticks : __int128_t{ticks} * 1'000'000 / ticks_per_second;
  return Microseconds(static_cast<int64_t>(
      std::clamp<__int128_t>(micros + __int128_t{offset_seconds} * 1'000'000, 0, kLatest)));
}

template <typename Number>
Number CaptureFile::Get(size_t at) const {
  Number number = 0;
  std::memcpy(&number, &buffer_[begin_ + at], sizeof number);
  return is_swapped_ ? endian_reverse(number) : number;
}

CaptureFile::CaptureFile(InputFile file) : file_(std::move(file)) {
  is_pcapng_ = Has(4) && Get<uint32_t>(0) == kSectionBlock;
  if (is_pcapng_ ? LoadBlock() == 0 : !ReadFileHeader())
    Fail("{}: cannot read the capture: it ends within its header", file_.name());
}

bool CaptureFile::Fill(size_t count) {
  constexpr size_t kChunk = 1 << 16;
  if (begin_ > 0) std::memmove(buffer_.data(), buffer_.data() + begin_, end_ - begin_);
  end_ -= std::exchange(begin_, 0);
  while (end_ < count) {
    buffer_.resize(std::max(buffer_.size(), end_ + kChunk));
    const size_t read = file_.Read({reinterpret_cast<char*>(&buffer_[end_]), kChunk});
    if (read == 0) return false;
    end_ += read;
  }
  return true;
}

void CaptureFile::Refuse(std::string_view cause) const {
  Fail("{}: cannot read packet {}: {}", file_.name(), frames_ + 1, cause);
}

bool CaptureFile::Next(CapturedFrame& frame) {
  if (!(is_pcapng_ ? NextBlock(frame) : NextRecord(frame))) return false;
  ++frames_;
  return true;
}

bool CaptureFile::ReadFileHeader() {
  if (!Has(kPcapHeader)) return false;
  if (!IsPcapMagic(Get<uint32_t>(0))) is_swapped_ = !is_swapped_;
  if (Get<uint16_t>(4) != 2)
    Refuse(fmt::format("the file has version {} of pcap, and not 2", Get<uint16_t>(4)));
  minor_version_ = Get<uint16_t>(6);
  record_header_ = Get<uint32_t>(0) == kModifiedMagic ? 24 : 16;
  // The link type's upper bits describe a checksum at the end of each frame.
  interfaces_ = {{.link_type = Get<uint32_t>(20) & 0xFFFF, .snap_length = Get<uint32_t>(16)}};
  if (Get<uint32_t>(0) == kNanosecondMagic) interfaces_[0].ticks_per_second = 1'000'000'000;
  begin_ += kPcapHeader;
  return true;
}

bool CaptureFile::NextRecord(CapturedFrame& frame) {
  constexpr uint32_t kUsualSnapLength = 262'144;
  // Files may have been joined, as by zcat. As a time, a magic number lies after the year 2055.
  while (Has(kPcapHeader) && StartsPcap(Get<uint32_t>(0)) &&
         (Get<uint16_t>(4) == 2 || Get<uint16_t>(4) == 0x200))
    ReadFileHeader();
  if (!Has(record_header_)) return false;
  const Interface& interface = interfaces_[0];
  auto captured = Get<uint32_t>(8);
  auto length = Get<uint32_t>(12);
  // Before version 2.4, some writers had the two lengths the other way round.
  if (minor_version_ < 4 && captured > length) std::swap(captured, length);
  if (captured > std::clamp(interface.snap_length, kUsualSnapLength, kLongestBlock))
    Refuse(fmt::format("its length, {}, shows that the file is damaged", captured));
  if (!Has(record_header_ + captured)) return false;
  frame = {
      .time = interface.TimeOf(Get<uint32_t>(0) * interface.ticks_per_second + Get<uint32_t>(4)),
      .bytes = std::span(buffer_).subspan(begin_ + record_header_, captured),
      .length = length,
      .link_type = interface.link_type};
  begin_ += record_header_ + captured;
  return true;
}

// Brings the next block into the buffer. Returns its size, or 0 if the file ends before it does.
size_t CaptureFile::LoadBlock() {
  if (!Has(12)) return 0;
  if (Get<uint32_t>(0) == kSectionBlock) {
    if (Get<uint32_t>(8) != kByteOrderMagic) is_swapped_ = !is_swapped_;
    if (Get<uint32_t>(8) != kByteOrderMagic)
      Refuse("a section has no byte order; was the file copied as text?");
  }
  const auto size = Get<uint32_t>(4);
  if (size < 12 || size % 4 != 0)
    Refuse(fmt::format("a block's length, {}, shows that the file is damaged", size));
  if (size > kLongestBlock) Refuse("a block is limited to 16 MiB");
  if (!Has(size)) return 0;
  if (Get<uint32_t>(size - 4) != size) Refuse("a block's two lengths differ");
  return size;
}

void CaptureFile::ReadInterface(size_t size) {
  constexpr size_t kMostInterfaces = 65'536;
  constexpr uint16_t kResolutionOption = 9;
  constexpr uint16_t kOffsetOption = 14;
  if (size < 20) Refuse("an interface's block is too short");
  if (interfaces_.size() == kMostInterfaces) Refuse("a section is limited to 65,536 interfaces");
  Interface interface{.link_type = Get<uint16_t>(8), .snap_length = Get<uint32_t>(12)};
  for (size_t at = 16; at + 8 <= size && Get<uint16_t>(at) != 0;) {
    const auto code = Get<uint16_t>(at);
    const size_t length = Get<uint16_t>(at + 2);
    if (at + 8 + length > size) Refuse("an interface's option is longer than its block");
    if (code == kOffsetOption && length == 8) interface.offset_seconds = Get<int64_t>(at + 4);
    if (code == kResolutionOption && length == 1) {
      const auto resolution = Get<uint8_t>(at + 4);
      const bool is_binary = (resolution & 0x80) != 0;
      const int exponent = resolution & 0x7F;
      if (exponent > (is_binary ? 63 : 19)) Refuse("an interface's clock is impossibly fine");
      interface.ticks_per_second = 1;
      for (int i = 0; i < exponent; ++i) interface.ticks_per_second *= is_binary ? 2 : 10;
    }
    at += 4 + (length + 3) / 4 * 4;
  }
  interfaces_.push_back(interface);
}

// A simple packet block has only the length on the wire, and belongs to the first interface.
void CaptureFile::ReadPacket(uint32_t type, size_t size, CapturedFrame& frame) {
  const bool is_simple = type == kSimplePacketBlock;
  const size_t header = is_simple ? 12 : 28;
  if (size < header + 4) Refuse("its block is too short");
  size_t number = 0;
  if (!is_simple) number = type == kEnhancedPacketBlock ? Get<uint32_t>(8) : Get<uint16_t>(8);
  if (number >= interfaces_.size())
    Refuse(fmt::format("the file does not describe its interface, number {}", number));
  const Interface& interface = interfaces_[number];
  const auto length = Get<uint32_t>(header - 4);
  size_t captured = is_simple ? length : Get<uint32_t>(20);
  if (is_simple && interface.snap_length > 0) captured = std::min(length, interface.snap_length);
  if (captured > size - header - 4) Refuse("it is longer than its block");
  if (is_simple) {
    ++frames_without_time_;
  } else {
    latest_time_ = interface.TimeOf(uint64_t{Get<uint32_t>(12)} << 32 | Get<uint32_t>(16));
  }
  frame = {latest_time_, std::span(buffer_).subspan(begin_ + header, captured), length,
           interface.link_type};
}

bool CaptureFile::NextBlock(CapturedFrame& frame) {
  while (const size_t size = LoadBlock()) {
    const auto type = Get<uint32_t>(0);
    const bool is_packet =
        type == kEnhancedPacketBlock || type == kSimplePacketBlock || type == kObsoletePacketBlock;
    if (is_packet) ReadPacket(type, size, frame);
    if (type == kInterfaceBlock) ReadInterface(size);
    if (type == kSectionBlock) {
      if (size < 28 || Get<uint16_t>(12) != 1) Refuse("a section is not in version 1 of pcapng");
      interfaces_.clear();
    }
    begin_ += size;
    if (is_packet) return true;
  }
  return false;
}

}  // namespace neuropulse
