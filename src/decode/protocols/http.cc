#include "decode/protocols/http.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <string>

#include "net/names.h"

namespace neuropulse {
namespace {

constexpr std::string_view kHttp1 = "HTTP/1.";

// Takes the next line off the text. One that has no end yet is not taken.
std::optional<std::string_view> TakeLine(std::string_view& text) {
  const size_t end = text.find('\n');
  if (end == std::string_view::npos) return std::nullopt;
  std::string_view line = text.substr(0, end);
  text.remove_prefix(end + 1);
  line = line.substr(0, line.find('\r'));
  return line.substr(0, line.find_last_not_of(" \t") + 1);
}

// `name` is in lower case, and has its colon.
std::optional<std::string_view> FieldValue(std::string_view line, std::string_view name) {
  const auto is_same = [](char given, char lower) { return (given | 0x20) == lower; };
  if (!std::ranges::equal(line.substr(0, name.size()), name, is_same)) return std::nullopt;
  return line.substr(std::min(line.size(), line.find_first_not_of(" \t", name.size())));
}

}  // namespace

bool StartsRequest(std::string_view text) {
  constexpr size_t kLongestMethod = 20;
  size_t length = 0;
  while (
      length < std::min(text.size(), kLongestMethod) &&
      ((text[length] >= 'A' && text[length] <= 'Z') || text[length] == '-' || text[length] == '_'))
    ++length;
  if (length < 3 || length + 1 >= text.size() || text[length] != ' ') return false;
  const std::string_view target = text.substr(length + 1);
  constexpr std::array<std::string_view, 4> kCommon = {"GET", "POST", "HEAD", "CONNECT"};
  return target[0] == '/' || target[0] == '*' || target.starts_with("http") ||
         std::ranges::count(kCommon, text.substr(0, length)) > 0;
}

size_t HeadLength(std::string_view text, size_t searched) {
  for (size_t end = text.find('\n', searched - std::min<size_t>(searched, 2));
       end != std::string_view::npos; end = text.find('\n', end + 1)) {
    const std::string_view next = text.substr(end + 1);
    if (next.starts_with('\n')) return end + 2;
    if (next.starts_with("\r\n")) return end + 3;
  }
  return 0;
}

std::optional<HttpRequest> ReadRequest(std::string_view head, bool is_whole) {
  HttpRequest request{.event = {}, .bytes = head.size()};
  HttpEvent& event = request.event;
  const std::string_view line = TakeLine(head).value_or("");
  const size_t target_start = line.find(' ') + 1;
  const size_t target_end = line.rfind(' ');
  if (target_start == 0 || target_end < target_start ||
      !line.substr(target_end + 1).starts_with(kHttp1))
    return std::nullopt;
  const std::string_view target = line.substr(target_start, target_end - target_start);
  event.method = line.substr(0, target_start - 1);
  event.is_proxied = IsProxyRequest(event.method, target);
  // A proxy goes by the target, whatever the Host says.
  if (event.is_proxied) event.host = HostOf(target);

  uint64_t body_bytes = 0;
  std::optional<std::string_view> referrer;
  while (const std::optional<std::string_view> field = TakeLine(head)) {
    if (const auto host = FieldValue(*field, "host:"); host && !event.host) {
      event.host = HostOf(*host);
    } else if (const auto agent = FieldValue(*field, "user-agent:")) {
      event.user_agent = AsciiText(*agent);
    } else if (const auto url = FieldValue(*field, "referer:")) {
      referrer = url;
    } else if (const auto length = FieldValue(*field, "content-length:")) {
      std::from_chars(length->begin(), length->end(), body_bytes);
    }
  }
  if (referrer) event.referrer = ReferrerOf(*referrer, event.host);
  request.bytes += std::min<uint64_t>(body_bytes, UINT32_MAX);
  for (std::optional<std::string>* value : {&event.host, &event.user_agent, &event.referrer}) {
    if (is_whole && !*value) value->emplace();
  }
  return request;
}

uint16_t ReadStatus(std::string_view text) {
  constexpr size_t kCodeStart = kHttp1.size() + 2;
  if (text.size() < kCodeStart + 3 || !text.starts_with(kHttp1)) return 0;
  uint16_t status = 0;
  std::from_chars(text.begin() + kCodeStart, text.begin() + kCodeStart + 3, status);
  return status >= 100 ? status : 0;
}

}  // namespace neuropulse
