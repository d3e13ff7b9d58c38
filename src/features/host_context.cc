#include "features/host_context.h"

#include "net/protocols.h"

namespace neuropulse {

HostContext::HostContext(size_t capacity)
    : sources_(capacity),
      targets_(capacity),
      pairs_(capacity * 3 / 2),
      sweeps_(capacity),
      servers_(capacity),
      channels_(capacity * 3 / 2) {}

FlowContext HostContext::Add(const FlowUpdate& update) {
  constexpr uint32_t kDns = uint32_t{kUdp} << 16 | 53;
  const FlowSummary summary(update);
  const Address& from = update.source().address;
  const Address& to = update.target().address;
  const auto worth = [&](const DecayingCounters& tally) { return tally.Worth(update.time()); };
  Source& source = sources_.At(hash_(WordsOf(from, {}, 0)), worth);
  DecayingCounters& target = targets_.At(hash_(WordsOf({}, to, 0)), worth);
  DecayingCounters& pair = pairs_.At(hash_(WordsOf(from, to, 0)), worth);
  DecayingCounters& sweep = sweeps_.At(hash_(WordsOf(from, {}, summary.service)), worth);
  DecayingCounters& server = servers_.At(hash_(WordsOf({}, to, summary.service)), worth);
  Channel& channel = channels_.At(hash_(WordsOf(from, to, summary.service)), worth);

  source.Add(update, summary);
  target.Add(update, summary);
  const DecayingCounters::Amounts new_pair = pair.Add(update, summary);
  source.AddDistinct(DecayingCounters::kHosts, new_pair);
  target.AddDistinct(DecayingCounters::kHosts, new_pair);
  source.AddDistinct(DecayingCounters::kPorts, sweep.Add(update, summary));
  target.AddDistinct(DecayingCounters::kPorts, server.Add(update, summary));
  const DecayingCounters::Amounts new_channel = channel.Add(update, summary);
  pair.AddDistinct(DecayingCounters::kPorts, new_channel);
  sweep.AddDistinct(DecayingCounters::kHosts, new_channel);
  server.AddDistinct(DecayingCounters::kHosts, new_channel);
  if (summary.outcome <= Outcome::kEmpty) {
    pair.AddDistinct(DecayingCounters::kFailedTargets, new_channel);
    sweep.AddDistinct(DecayingCounters::kFailedTargets, new_channel);
  }
  if (update.is_last) channel.intervals.Add(update, summary);

  const float since_lookup =
      source.lookup
          ? std::abs(std::chrono::duration<float>(update.flow.start - *source.lookup).count())
          : kMissing;
  if (summary.service == kDns) source.lookup = update.time();
  const Source* acting = sources_.Find(hash_(WordsOf(to, {}, 0)));
  return {update,
          summary,
          source,
          target,
          pair,
          sweep,
          server,
          channel,
          channel.intervals,
          since_lookup,
          acting != nullptr ? acting->FlowsAt(update.time()) : 0};
}

double HostContext::fill() const {
  const auto share = [](const auto& table) {
    return static_cast<double>(table.size()) / static_cast<double>(table.capacity());
  };
  return std::max({share(sources_), share(targets_), share(pairs_), share(sweeps_), share(servers_),
                   share(channels_)});
}

size_t HostContext::shed() const {
  return sources_.shed() + targets_.shed() + pairs_.shed() + sweeps_.shed() + servers_.shed() +
         channels_.shed();
}

}  // namespace neuropulse
