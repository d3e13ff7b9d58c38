#include "context/host_context.h"

#include "traffic/protocols.h"

namespace neuropulse {

HostContext::HostContext(size_t capacity)
    : sources_(capacity),
      targets_(capacity),
      pairs_(capacity * 3 / 2),
      sweeps_(capacity),
      servers_(capacity),
      channels_(capacity * 3 / 2) {}

Surroundings HostContext::Add(const Look& look) {
  constexpr uint32_t kDns = uint32_t{kUdp} << 16 | 53;
  const Contact contact(look);
  const Address& from = look.source().address;
  const Address& to = look.target().address;
  const auto worth = [&](const Tally& tally) { return tally.Worth(look.time()); };
  Source& source = sources_.At(hash_(WordsOf(from, {}, 0)), worth);
  Tally& target = targets_.At(hash_(WordsOf({}, to, 0)), worth);
  Tally& pair = pairs_.At(hash_(WordsOf(from, to, 0)), worth);
  Tally& sweep = sweeps_.At(hash_(WordsOf(from, {}, contact.service)), worth);
  Tally& server = servers_.At(hash_(WordsOf({}, to, contact.service)), worth);
  Channel& channel = channels_.At(hash_(WordsOf(from, to, contact.service)), worth);

  source.Add(look, contact);
  target.Add(look, contact);
  const Tally::Amounts new_pair = pair.Add(look, contact);
  source.AddDistinct(Tally::kHosts, new_pair);
  target.AddDistinct(Tally::kHosts, new_pair);
  source.AddDistinct(Tally::kPorts, sweep.Add(look, contact));
  target.AddDistinct(Tally::kPorts, server.Add(look, contact));
  const Tally::Amounts new_channel = channel.Add(look, contact);
  pair.AddDistinct(Tally::kPorts, new_channel);
  sweep.AddDistinct(Tally::kHosts, new_channel);
  server.AddDistinct(Tally::kHosts, new_channel);
  if (contact.outcome <= Outcome::kEmpty) {
    pair.AddDistinct(Tally::kFailedTargets, new_channel);
    sweep.AddDistinct(Tally::kFailedTargets, new_channel);
  }
  if (look.is_last) channel.rhythm.Add(look, contact);

  const float since_lookup =
      source.lookup
          ? std::abs(std::chrono::duration<float>(look.flow.start - *source.lookup).count())
          : kMissing;
  if (contact.service == kDns) source.lookup = look.time();
  const Source* acting = sources_.Find(hash_(WordsOf(to, {}, 0)));
  return {look,
          contact,
          source,
          target,
          pair,
          sweep,
          server,
          channel,
          channel.rhythm,
          since_lookup,
          acting != nullptr ? acting->FlowsAt(look.time()) : 0};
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
