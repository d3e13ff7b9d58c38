#include "names/waiting_events.h"

#include <algorithm>
#include <iterator>
#include <type_traits>
#include <utility>

#include "net/names.h"

namespace neuropulse {
namespace {

size_t BytesOf(const std::optional<std::string>& text) { return text ? HeapBytes(*text) : 0; }

size_t BytesOf(const DnsEvent& dns) {
  size_t bytes = HeapBytes(dns.query) + BlockBytes(dns.aliases.capacity() * sizeof(std::string)) +
                 BlockBytes(dns.addresses.capacity() * sizeof(Address));
  for (const std::string& alias : dns.aliases) bytes += HeapBytes(alias);
  return bytes;
}
size_t BytesOf(const TlsEvent& tls) {
  return BytesOf(tls.server_name) + HeapBytes(tls.alpn) + HeapBytes(tls.ja4);
}
size_t BytesOf(const HttpEvent& http) {
  return HeapBytes(http.method) + BytesOf(http.host) + BytesOf(http.user_agent) +
         BytesOf(http.referrer);
}
size_t BytesOf(const DhcpEvent& dhcp) { return HeapBytes(dhcp.host_name); }
size_t BytesOf(const Event& event) {
  return std::visit([](const auto& content) { return BytesOf(content); }, event.content);
}

bool IsResponse(const DnsEvent& dns) { return dns.code.has_value(); }
bool IsResponse(const TlsEvent& tls) { return !tls.server_name && tls.ja4.empty(); }
bool IsResponse(const HttpEvent& http) { return http.method.empty() && !http.host; }
bool IsResponse(const DhcpEvent& /*dhcp*/) { return false; }

// Each returns whether `response` belongs to `request`, which then has all that both say.
bool Complete(DnsEvent& request, DnsEvent& response) {
  if (request.code || request.id != response.id || request.query != response.query) return false;
  request = std::move(response);
  return true;
}
bool Complete(TlsEvent& request, const TlsEvent& response) {
  if (request.version != 0) return false;
  request.version = response.version;
  return true;
}
bool Complete(HttpEvent& request, const HttpEvent& response) {
  if (request.status != 0) return false;
  request.status = response.status;
  return true;
}
bool Complete(DhcpEvent& /*request*/, const DhcpEvent& /*response*/) { return false; }

// Suricata logs a request that was never answered when the connection times out, and dates it then
// or by the start of its capture file.
bool IsUnansweredRequest(const Event& event) {
  const auto* http = std::get_if<HttpEvent>(&event.content);
  return http != nullptr && http->status == 0;
}

}  // namespace

void WaitingEvents::Add(Event&& event) {
  constexpr ptrdiff_t kMostOpenRequests = 64;
  constexpr Microseconds kLongestWait = std::chrono::minutes(1);
  const auto first = events.begin() + static_cast<ptrdiff_t>(taken);
  const auto place = std::ranges::upper_bound(first, events.end(), event.time, {}, &Event::time);
  const auto completes_another = [&]<typename Content>(Content& response) {
    if (!IsResponse(response)) return false;
    for (auto next = place; next != first && place - next < kMostOpenRequests; --next) {
      Event& earlier = *(next - 1);
      if (earlier.time < event.time - kLongestWait) break;
      auto* request = std::get_if<Content>(&earlier.content);
      if (request == nullptr) continue;
      const size_t bytes = BytesOf(*request);
      if (Complete(*request, response)) {
        content_bytes += BytesOf(*request) - bytes;
        return true;
      }
      // Only DNS says which request it answers.
      if (!std::is_same_v<Content, DnsEvent>) break;
    }
    return false;
  };
  if (std::visit(completes_another, event.content)) return;
  content_bytes += BytesOf(event);
  // Rows in reverse order would otherwise take quadratic time.
  events.insert(events.end() - place > 1024 ? events.end() : place, std::move(event));
}

void WaitingEvents::DropTaken() {
  events.erase(events.begin(), events.begin() + static_cast<ptrdiff_t>(std::exchange(taken, 0)));
}

void WaitingEvents::MoveTo(FlowUpdate& update) {
  Flow& flow = update.flow;
  const bool is_logged = update.origin != Origin::kMeter;
  if (start == flow.start && flow.server_name.empty()) {
    flow.server_name = server_name;
    flow.is_proxied = is_proxied;
  }
  // Logs round their times.
  const Microseconds slack = std::chrono::seconds(is_logged ? 1 : 0);
  const std::span<Event> all = unread();
  const auto first = std::ranges::find_if(
      all, [&](const Event& event) { return event.time >= flow.start - slack; });
  std::span<Event> own(first, std::find_if(first, all.end(), [&](const Event& event) {
                         return event.time > update.end() + slack;
                       }));
  if (own.empty() && is_logged && update.is_last && flow.server_name.empty() &&
      flow.originator.payload_bytes > 0) {
    constexpr Microseconds kLongestTimeout = std::chrono::minutes(15);
    if (first != all.begin() && IsUnansweredRequest(*(first - 1))) {
      own = {first - 1, 1};
    } else if (first != all.end() && IsUnansweredRequest(*first) &&
               first->time <= update.end() + kLongestTimeout) {
      own = {first, 1};
    }
  }
  for (const Event& event : own) NameBy(event, flow);
  // Those before the flow are of one that was not logged.
  const size_t count = own.data() + own.size() - all.data();
  for (const Event& event : all.first(count)) content_bytes -= BytesOf(event);
  taken += count;
  if (flow.events.empty() && own.size() == events.size()) {
    flow.events.swap(events);
    taken = 0;
  } else if (flow.events.empty()) {
    flow.events.assign(std::move_iterator(own.begin()), std::move_iterator(own.end()));
  }
  if (2 * taken >= events.size()) DropTaken();
  start = flow.start;
  server_name = is_logged && !update.is_last ? flow.server_name : "";
  is_proxied = flow.is_proxied;
}

}  // namespace neuropulse
