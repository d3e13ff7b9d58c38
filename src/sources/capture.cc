#include "sources/capture.h"

#include <fmt/ranges.h>
#include <pcap/pcap.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/fail.h"
#include "base/stable_hash.h"

namespace neuropulse {
namespace {

struct Fault {
  Layer end;
  std::string_view cause;
  std::string_view advice = {};
};

constexpr auto kFaults = std::to_array<Fault>(
    {{Layer::kTruncated, "a header is cut short", "capture again with a longer snap length"},
     {Layer::kMalformed, "a header is malformed"},
     {Layer::kTooDeep, "too many headers"},
     {Layer::kEncrypted, "it is encrypted by Wi-Fi or MACsec",
      "capture where the traffic is in the clear, as at the access point's wired side"},
     {Layer::kHiddenIp, "its IP header is not where the link's header says"},
     {Layer::kUnreadLink, "its link type is not read"}});

const char* LinkName(uint32_t link_type) {
  return pcap_datalink_val_to_description_or_dlt(
      link_type == kRawInFiles ? DLT_RAW : static_cast<int>(link_type));
}

std::string ListFaults(const Decoder::Counts& counts) {
  std::vector<std::string> causes;
  for (const Fault& fault : kFaults) {
    if (counts[fault.end] > 0)
      causes.push_back(fmt::format("{} ({})", fault.cause, counts[fault.end]));
  }
  return fmt::to_string(fmt::join(causes, ", "));
}

}  // namespace

std::string UnreadLinkText(uint32_t link_type) {
  return fmt::format("its link type, {}, is not one that NeuroPulse reads", LinkName(link_type));
}

// Frames such as ARP's count for neither side, since a quiet link has little else.
std::string WhyUnusable(const Decoder::Counts& counts, uint32_t link_type) {
  const Fault& commonest =
      *std::ranges::max_element(kFaults, {}, [&](const Fault& fault) { return counts[fault.end]; });
  const size_t usable = counts[Layer::kDone];
  if (usable == 0 && counts[Layer::kUnknown] > counts.frames() / 2) {
    return fmt::format(
        "none of its {} packets is IP, and its link type, {}, does not seem to fit them",
        counts.frames(), LinkName(link_type));
  }
  // One packet with a bad header says nothing about how the capture was made.
  const bool blames_link = commonest.end >= Layer::kHiddenIp;
  if (counts.faults() <= std::max<size_t>(usable, blames_link ? 0 : 1)) return "";
  std::string advice(commonest.advice);
  if (commonest.end == Layer::kUnreadLink && FirstLayer(link_type) == Layer::kUnreadLink)
    advice = UnreadLinkText(link_type);
  if (commonest.end == Layer::kHiddenIp) {
    advice = fmt::format(
        "its link type, {}, is wrong, or its frames have a tag that NeuroPulse does not know. "
        "editcap -T changes a link type, as to rawip or ieee-802-11",
        LinkName(link_type));
  }
  return fmt::format("{} of its {} packets cannot be used: {}{}{}", counts.faults(),
                     counts.frames(), ListFaults(counts), advice.empty() ? "" : "; ", advice);
}

void MeterFrame(const CapturedFrame& frame, Decoder& decoder, Meter& meter) {
  const Bytes bytes(frame.bytes, std::max<size_t>(frame.length, frame.bytes.size()));
  for (const Packet& packet : decoder.Decode(FirstLayer(frame.link_type), frame.time, bytes))
    meter.Add(packet);
}

CaptureReader::CaptureReader(InputFile file, Fragments& fragments, ReadHistory* history,
                             const Warn& warn)
    : file_(std::move(file)), warn_(warn), decoder_(fragments) {
  if (const std::optional<uint32_t> only = file_.only_link_type();
      only && FirstLayer(*only) == Layer::kUnreadLink)
    Fail("{}: {}", file_.file().name(), UnreadLinkText(*only));
  if (history != nullptr) filter_.emplace(*history);
}

bool CaptureReader::ReadFrame() {
  try {
    has_ended_ = has_ended_ || !file_.Next(frame_);
  } catch (const Error&) {
    failure_ = std::current_exception();
    has_ended_ = true;
  }
  return !has_ended_;
}

bool CaptureReader::ReadNewFrame(Filter& filter) {
  constexpr size_t kHashedBytes = 64;
  while ((filter.is_skipping() || filter.held().empty()) && ReadFrame()) {
    const std::span bytes = frame_.bytes;
    const std::string_view head(reinterpret_cast<const char*>(bytes.data()),
                                std::min(bytes.size(), kHashedBytes));
    if (filter.Add(StableHash(head, time().count()),
                   [&] { return HeldFrame{frame_, {bytes.begin(), bytes.end()}}; }))
      return true;
  }
  if (filter.held().empty()) return false;
  held_ = std::move(filter.held().front());
  filter.held().pop_front();
  frame_ = held_.frame;
  frame_.bytes = held_.bytes;
  return true;
}

bool CaptureReader::Next() {
  if (filter_ ? ReadNewFrame(*filter_) : ReadFrame()) return true;
  Finish();
  return false;
}

void CaptureReader::Finish() {
  if (filter_) filter_->MarkEnd();
  const std::string& name = file_.file().name();
  const Decoder::Counts& counts = decoder_.counts();
  const std::string why_unusable = WhyUnusable(counts, suspect_link_type_);
  if (!why_unusable.empty() && !failure_) Fail("{}: {}", name, why_unusable);
  if (counts.faults() > 0) {
    warn_(fmt::format("{}: some of its {} packets were skipped: {}", name, counts.frames(),
                      ListFaults(counts)));
  } else if (counts.frames() > 0 && counts[Layer::kDone] == 0) {
    warn_(name + ": none of its packets is IP");
  }
  if (file_.frames_without_time() > 0) {
    warn_(fmt::format("{}: packets that have no time take that of the one before: {}", name,
                      file_.frames_without_time()));
  }
  if (failure_) std::rethrow_exception(failure_);
  if (file_.is_cut_off()) {
    warn_(fmt::format("{}: the capture is cut off in packet {}; those before it were read", name,
                      file_.frames() + 1));
  }
}

bool CaptureReader::HasSameFrameAs(const CaptureReader& other) const {
  const CapturedFrame& theirs = other.frame_;
  const size_t size = std::min(frame_.bytes.size(), theirs.bytes.size());
  return frame_.time == theirs.time && frame_.length == theirs.length &&
         std::ranges::equal(frame_.bytes.first(size), theirs.bytes.first(size));
}

void CaptureReader::MeterInto(Meter& meter) {
  const auto suspects = [&] {
    const Decoder::Counts& counts = decoder_.counts();
    return counts[Layer::kUnknown] + counts[Layer::kHiddenIp] + counts[Layer::kUnreadLink];
  };
  const size_t before = suspects();
  MeterFrame(frame_, decoder_, meter);
  if (suspects() > before) suspect_link_type_ = frame_.link_type;
}

}  // namespace neuropulse
