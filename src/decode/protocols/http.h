// The heads of HTTP/1 messages (RFC 9112). Malware's requests are often not quite valid, so this is
// more lenient than a server's parser.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "neuropulse/events.h"

namespace neuropulse {

struct HttpRequest {
  HttpEvent event;
  uint64_t bytes = 0;  // With the body, if its length is given.
};

// Whether the text begins with a method and a target.
bool StartsRequest(std::string_view text);
// The length of the head with its empty line, or 0 if it goes on. The first `searched` bytes are
// known not to hold its end.
size_t HeadLength(std::string_view text, size_t searched);
// Nothing if it is not HTTP. A head that is cut off gives what is visible.
std::optional<HttpRequest> ReadRequest(std::string_view head, bool is_whole);

// The code in a status line at the start of the text, or 0.
uint16_t ReadStatus(std::string_view text);

}  // namespace neuropulse
