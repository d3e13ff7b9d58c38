#include "relations/flow_calls.h"

#include <algorithm>

#include "base/stable_hash.h"

namespace neuropulse {
namespace {

bool Mentions(std::string_view text, std::string_view word) {
  return text.find(word) != std::string_view::npos;
}

// Internet Explorer's form of the header outlives it in the code of implants.
Sign AgentSign(const std::string& agent) {
  if (agent.empty()) return Sign::kNoAgent;
  if (agent.starts_with("Mozilla/4") || Mentions(agent, "MSIE")) return Sign::kOldAgent;
  return agent.starts_with("Mozilla/5") ? Sign::kBrowserAgent : Sign::kProgramAgent;
}

void AddGivenName(const std::optional<std::string>& name, Signs& signs) {
  if (name)
    signs.Add(name->empty() || Address::Parse(*name) ? Sign::kGivesNoName : Sign::kGivesName);
}

void AddEvent(const Event& event, RelationEntry& relation) {
  Signs& signs = relation.signs;
  if (const auto* tls = std::get_if<TlsEvent>(&event.content)) {
    AddGivenName(tls->server_name, signs);
    if (!tls->ja4.empty()) relation.fingerprint = StableHash(tls->ja4);
  }
  const auto* http = std::get_if<HttpEvent>(&event.content);
  if (http == nullptr || http->method.empty() || http->method == "CONNECT") return;
  AddGivenName(http->host, signs);
  const bool has_referrer = http->referrer && !http->referrer->empty();
  signs.Add(has_referrer ? Sign::kReferrer : http->method == "POST" ? Sign::kPost : Sign::kGet);
  if (!http->user_agent) return;
  signs.Add(AgentSign(*http->user_agent));
  if (relation.fingerprint == 0 && !http->user_agent->empty())
    relation.fingerprint = StableHash(*http->user_agent);
}

void AddContent(const FlowUpdate& update, const FlowSummary& summary, Signs& signs) {
  const Flow& flow = update.flow;
  if (Mentions(flow.service, "ssl") || Mentions(flow.service, "tls") ||
      Mentions(flow.service, "quic")) {
    signs.Add(Sign::kTls);
  } else if (!flow.service.empty()) {
    signs.Add(Mentions(flow.service, "http") ? Sign::kHttp : Sign::kOtherService);
  } else if (summary.sent.payload_bytes > 0 && (summary.has_syn || flow.protocol != kTcp)) {
    signs.Add(Sign::kPlainData);
  }
}

}  // namespace

bool CallerIsResponder(const FlowUpdate& update) {
  const Flow& flow = update.flow;
  const bool is_servers_half =
      flow.protocol == kTcp && flow.originator.packets == 0 && flow.responder.payload_bytes > 0;
  return update.is_reversed && !is_servers_half;
}

void ForEachCall(const FlowUpdate& update, const FlowSummary& summary,
                 const std::function<void(const Call&)>& visit) {
  using std::chrono::milliseconds;
  const Flow& flow = update.flow;
  const std::span<const ClientMessage> messages =
      update.is_reversed ? std::span<const ClientMessage>() : flow.messages;
  if (update.is_first()) {
    Call opening{flow.start};
    if (update.is_last && messages.empty()) {
      const bool is_swapped = update.is_reversed != CallerIsResponder(update);
      opening.sent = is_swapped ? kMissing : summary.sent.payload_bytes;
      opening.received = (is_swapped ? summary.sent : summary.received).payload_bytes;
    }
    if (!messages.empty() && messages.front().milliseconds < 1000)
      opening.sent = static_cast<float>(messages.front().bytes);
    visit(opening);
  }

  // What comes in the first second is part of the opening.
  const Microseconds after = std::max<Microseconds>(update.earlier.age, milliseconds(999));
  for (const ClientMessage& message : messages) {
    const milliseconds age(message.milliseconds);
    if (age > after && age <= flow.duration)
      visit({flow.start + age, static_cast<float>(message.bytes)});
  }
  if (!messages.empty()) return;

  // A log has no messages, but it has requests.
  Microseconds previous = flow.start;
  for (const Event& event : flow.events) {
    if (!std::holds_alternative<HttpEvent>(event.content) || event.time <= update.time() ||
        event.time > update.end())
      continue;
    if (event.time - std::exchange(previous, event.time) >= milliseconds(1000)) visit({event.time});
  }
}

Volume VolumeOf(const FlowEnd& caller, const FlowEnd& called) {
  return {static_cast<float>(caller.packets), static_cast<float>(caller.ip_bytes),
          static_cast<float>(caller.payload_bytes), static_cast<float>(called.payload_bytes)};
}

void AddFlow(const FlowUpdate& update, const FlowSummary& summary, RelationEntry& relation) {
  constexpr size_t kMostEvents = 8;
  const Flow& flow = update.flow;
  const bool is_swapped = update.is_reversed != CallerIsResponder(update);
  const FlowEnd& caller = is_swapped ? update.target() : update.source();
  const FlowEnd& called = is_swapped ? update.source() : update.target();
  const bool is_new = update.is_first() || relation.flows == 0;
  const bool has_failed = summary.failed() && !is_swapped;
  relation.flows += is_new ? 1 : 0;
  relation.failed_flows += is_new && has_failed ? 1 : 0;
  relation.empty_flows += is_new && summary.outcome == Outcome::kEmpty ? 1 : 0;
  if (!has_failed) relation.signs.Add(Sign::kAnswered);

  // Of one long flow the exact growth is known. That of any other is estimated from its packets.
  const Volume volume = VolumeOf(caller, called);
  const bool is_open = !is_new && relation.open_start == flow.start;
  relation.volume.Add(volume, is_new || is_open ? 1 : summary.new_share);
  if (is_open) relation.volume.Add(relation.open_volume, -1);
  if (is_open || !update.is_last) {
    relation.open_volume = volume;
    relation.open_start = flow.start;
  }
  if (summary.seconds > relation.longest) {
    relation.longest = summary.seconds;
    relation.longest_packets =
        static_cast<float>(caller.packets > 0 ? caller.packets : called.packets);
  }

  if (!is_swapped || !flow.service.empty()) AddContent(update, summary, relation.signs);
  for (const Event& event : std::span(flow.events).first(std::min(flow.events.size(), kMostEvents)))
    AddEvent(event, relation);
}

}  // namespace neuropulse
