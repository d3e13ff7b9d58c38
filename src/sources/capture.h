// pcap and pcapng files, through libpcap.
#pragma once

#include <pcap/pcap.h>

#include <functional>
#include <string>

#include "decode/decoder.h"
#include "decode/fragments.h"
#include "decode/meter.h"
#include "io/input_file.h"

namespace neuropulse {

using Warn = std::function<void(const std::string&)>;

bool IsCapture(InputFile& file);

// Throws Error, starting with `name`, for a link type that we do not read.
Layer FirstLayerOrFail(int link_type, const std::string& name);

// Gives the meter the packets of one frame, and returns its time.
Microseconds MeterFrame(const pcap_pkthdr& header, const uint8_t* data, Layer first,
                        Decoder& decoder, Meter& meter);

// Gives the meter every packet, and calls `tick` now and then. A file that is cut off, and packets
// that cannot be read, are warnings. Throws Error for an unknown link type or a damaged file.
void ReadCapture(InputFile& file, Fragments& fragments, Meter& meter, const Warn& warn,
                 const std::function<void()>& tick);

}  // namespace neuropulse
