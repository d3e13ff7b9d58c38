#pragma once

#include <zstd.h>

#include <memory>
#include <new>
#include <string>
#include <string_view>

#include "base/fail.h"

namespace neuropulse {

// One zstd frame with a checksum.
inline std::string Compress(std::string_view bytes) {
  const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(),
                                                                     ZSTD_freeCCtx);
  if (!context) throw std::bad_alloc();
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, 1);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
  std::string frame(ZSTD_compressBound(bytes.size()), '\0');
  const size_t size =
      ZSTD_compress2(context.get(), frame.data(), frame.size(), bytes.data(), bytes.size());
  if (ZSTD_isError(size) != 0) throw std::bad_alloc();
  frame.resize(size);
  return frame;
}

// Throws Error for a damaged frame.
inline std::string Decompress(std::string_view frame) {
  constexpr size_t kMostBytes = size_t{1} << 30;
  const size_t size = ZSTD_getFrameContentSize(frame.data(), frame.size());
  std::string bytes(size <= kMostBytes ? size : 0, '\0');
  if (size > kMostBytes || ZSTD_decompress(bytes.data(), size, frame.data(), frame.size()) != size)
    Fail("a compressed part is damaged");
  return bytes;
}

}  // namespace neuropulse
