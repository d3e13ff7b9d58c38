// What Zeek's logs of connections have in common.
#pragma once

#include <cstdint>

#include "sources/logs/log_row.h"

namespace neuropulse {

// The first fields of each.
enum ZeekKeyField : uint8_t {
  kZeekTs,
  kZeekOrigHost,
  kZeekOrigPort,
  kZeekRespHost,
  kZeekRespPort,
  kZeekKeyFields,
};

// Puts those before the fields of `format`.
LogFormat WithZeekKey(LogFormat format);

// A flow with the row's time and ends.
Flow ReadZeekKey(LogRow& row);

}  // namespace neuropulse
