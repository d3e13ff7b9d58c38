#include <fmt/format.h>

#include <array>
#include <cmath>
#include <nlohmann/json.hpp>

#include "incidents/wording.h"
#include "outputs/report.h"
#include "outputs/text_table.h"

namespace neuropulse {
namespace {

std::string ServiceCell(const Relation& relation) {
  if (relation.kind == RelationKind::kLookups) return "lookups";
  if (relation.kind == RelationKind::kFailedLookups) return "nxdomain";
  return relation.is_relayed ? "proxy" : ServiceText(relation.protocol, relation.port);
}

TextRow RelationRow(const Relation& relation) {
  constexpr size_t kLongestName = 20;  // The details and the JSON have all of it.
  const auto bytes = static_cast<double>(relation.sent_bytes + relation.received_bytes);
  return {fmt::format("{:5.2f}{}", relation.score, relation.alert ? "*" : ""),
          relation.source.ToString(),
          relation.name.empty() ? relation.target : ShortName(relation.name, kLongestName),
          ServiceCell(relation),
          Count(relation.calls),
          relation.interval ? SpanText(*relation.interval) : "-",
          relation.jitter ? fmt::format("{:.0f}%", std::ceil(100 * *relation.jitter)) : "-",
          bytes < 10'000 ? Rounded(bytes / 1000) + " kB" : SizeText(bytes),
          Count(relation.hosts),
          TimeText(relation.first).substr(5, 11)};
}

std::string RelationDetails(const Relation& relation) {
  const Party target{
      .address = relation.addresses.front(),
      .name = relation.name,
      .relay_port = relation.is_relayed ? std::optional(relation.port) : std::nullopt};
  std::string text =
      fmt::format("\n{:.2f}: {} > {}\n", relation.score,
                  Printable(PartyText({.address = relation.source, .name = relation.source_name})),
                  Printable(PartyText(target)));
  for (const std::string& reason : relation.reasons) text += "   - " + Printable(reason) + '\n';
  return text;
}

std::vector<std::string> AddressTexts(const std::vector<Address>& addresses) {
  std::vector<std::string> texts;
  texts.reserve(addresses.size());
  for (const Address& address : addresses) texts.push_back(address.ToString());
  return texts;
}

}  // namespace

std::string ToText(const HuntSummary& summary, std::span<const Relation> relations) {
  constexpr size_t kAlwaysDetailed = 3;
  if (summary.relations == 0) return "No relations.\n";
  std::vector<TextRow> rows = {{"score", "source", "target", "service", "calls", "every", "jitter",
                                "bytes", "hosts", "first seen"}};
  std::string details;
  for (const Relation& relation : relations) {
    if (!relation.reasons.empty() && (relation.alert || rows.size() <= kAlwaysDetailed))
      details += RelationDetails(relation);
    rows.push_back(RelationRow(relation));
  }
  std::string text = fmt::format(
      "Relations: {}, from {} to {} UTC.\nOver the threshold of {:.2f}, and marked *: {}.",
      Count(summary.relations), TimeText(summary.first), TimeText(summary.last), summary.threshold,
      Count(summary.alerts));
  if (relations.size() < summary.relations)
    text += fmt::format(" The first {} are listed; --top lists more.", Count(relations.size()));
  return text + "\n\n" + TextTable(rows, 4) + details;
}

std::string ToJson(const Relation& relation) {
  using Line = nlohmann::ordered_json;
  constexpr std::array kKinds = {"connections", "lookups", "failed_lookups"};
  const auto rounded = [](std::optional<double> value) {
    return value ? Line(std::round(*value * 10'000) / 10'000) : Line();
  };
  const auto seconds = [](Microseconds time) {
    return std::chrono::duration<double>(time).count();
  };
  const Line line = {{"source", relation.source.ToString()},
                     {"target", relation.target},
                     {"addresses", AddressTexts(relation.addresses)},
                     {"port", relation.port},
                     {"score", rounded(relation.score)},
                     {"alert", relation.alert},
                     {"class", relation.class_name},
                     {"kind", kKinds.at(static_cast<size_t>(relation.kind))},
                     {"source_name", relation.source_name},
                     {"name", relation.name},
                     {"is_relayed", relation.is_relayed},
                     {"ip_proto", relation.protocol},
                     {"first_seen", seconds(relation.first)},
                     {"last_seen", seconds(relation.last)},
                     {"calls", relation.calls},
                     {"flows", relation.flows},
                     {"failed_flows", relation.failed_flows},
                     {"interval", rounded(relation.interval)},
                     {"jitter", rounded(relation.jitter)},
                     {"has_bursts", relation.has_bursts},
                     {"active_hours", relation.active_hours},
                     {"sent_bytes", relation.sent_bytes},
                     {"received_bytes", relation.received_bytes},
                     {"hosts", relation.hosts},
                     {"other_hosts", AddressTexts(relation.other_hosts)},
                     {"reasons", relation.reasons}};
  return line.dump(-1, ' ', /*ensure_ascii=*/true, Line::error_handler_t::replace) + '\n';
}

}  // namespace neuropulse
