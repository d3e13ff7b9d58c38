// The records of pcap files and the blocks of pcapng files.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "io/input_file.h"
#include "neuropulse/events.h"

namespace neuropulse {

bool IsCapture(InputFile& file);

struct CapturedFrame {
  Microseconds time{};
  std::span<const uint8_t> bytes = {};
  uint32_t length = 0;  // On the wire.
  uint32_t link_type = 0;
};

class CaptureFile {
 public:
  // For a file that IsCapture(). Throws Error if its header is bad.
  explicit CaptureFile(InputFile file);

  // The frame's bytes are valid until the next call. Returns false at the end. Throws Error for a
  // damaged file.
  bool Next(CapturedFrame& frame);

  const InputFile& file() const { return file_; }
  // That of a pcap file. In pcapng, each interface has its own.
  std::optional<uint32_t> only_link_type() const {
    return is_pcapng_ ? std::nullopt : std::optional(interfaces_[0].link_type);
  }
  size_t frames() const { return frames_; }
  size_t frames_without_time() const { return frames_without_time_; }
  // Once Next() has returned false.
  bool is_cut_off() const { return begin_ < end_; }

 private:
  struct Interface {
    uint32_t link_type = 0;
    uint32_t snap_length = 0;  // 0 means no limit.
    uint64_t ticks_per_second = 1'000'000;
    int64_t offset_seconds = 0;

    Microseconds TimeOf(uint64_t ticks) const;
  };

  // Whether that many bytes are left. They are then in the buffer.
  bool Has(size_t count) { return end_ - begin_ >= count || Fill(count); }
  bool Fill(size_t count);
  // In the file's byte order, at an offset into the current record or block.
  template <typename Number>
  Number Get(size_t at) const;
  [[noreturn]] void Refuse(std::string_view cause) const;

  bool ReadFileHeader();
  bool NextRecord(CapturedFrame& frame);

  size_t LoadBlock();
  void ReadInterface(size_t size);
  void ReadPacket(uint32_t type, size_t size, CapturedFrame& frame);
  bool NextBlock(CapturedFrame& frame);

  InputFile file_;
  std::vector<uint8_t> buffer_;
  size_t begin_ = 0;
  size_t end_ = 0;
  bool is_pcapng_ = false;
  bool is_swapped_ = false;
  size_t record_header_ = 0;  // These two are pcap's.
  uint16_t minor_version_ = 0;
  std::vector<Interface> interfaces_;  // Of the current section. A pcap file has one.
  Microseconds latest_time_{};
  size_t frames_ = 0;
  size_t frames_without_time_ = 0;
};

}  // namespace neuropulse
