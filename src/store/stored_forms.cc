#include "store/stored_forms.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "features/features.h"
#include "relations/relation_features.h"
#include "store/stored_json.h"

namespace neuropulse {

namespace {

const std::vector<Feature>& FlowColumns() {
  static const std::vector<Feature> columns = TrafficColumns();
  return columns;
}

StoredJson RecordJson(std::span<const float> features, const std::vector<Feature>& columns) {
  StoredJson record = StoredJson::object();
  for (size_t i = 0; i < features.size(); ++i) {
    const float feature = features[i];
    if (std::isnan(feature)) continue;
    record[columns[i].name] = columns[i].categorical
                                  ? StoredJson(columns[i].categories[static_cast<size_t>(feature)])
                                  : StoredJson(feature);
  }
  return record;
}

std::vector<float> RecordOf(const StoredJson& record, const std::vector<Feature>& columns) {
  std::vector<float> features(columns.size(), kMissing);
  for (size_t i = 0; i < columns.size(); ++i) {
    const auto found = record.find(columns[i].name);
    if (found == record.end()) continue;
    const std::vector<std::string>& names = columns[i].categories;
    if (found->is_number() && names.empty()) features[i] = *found;
    if (!found->is_string()) continue;
    if (const auto known = std::ranges::find(names, found->get<std::string>());
        known != names.end())
      features[i] = static_cast<float>(known - names.begin());
  }
  return features;
}

}  // namespace

// The library finds these by their names.
// NOLINTBEGIN(readability-identifier-naming, misc-use-internal-linkage)
NLOHMANN_JSON_SERIALIZE_ENUM(Side, {{Side::kSuspect, "suspect"},
                                    {Side::kTarget, "target"},
                                    {Side::kRows, "rows"}})
NLOHMANN_JSON_SERIALIZE_ENUM(Stage, {{Stage::kCandidate, "candidate"},
                                     {Stage::kHidden, "hidden"},
                                     {Stage::kOpen, "open"}})

NP_STORED(FlowProgress, age, packets)
NP_STORED(FlowUpdate, flow, earlier, is_last, origin)
NP_STORED(WaitingEvents, events, start, server_name, is_proxied)
NP_STORED(KeyedEvents, key, waiting)
NP_STORED(Party, address, hosts, named, name, relay_port, names)
NP_STORED(PartyNames::Entry, address, domain, name, relay_port, is_own, count)
NP_STORED(PartyNames, entries)
NP_STORED(IntelMatch, list, line, entry, note)
NP_STORED(Sighting, place, seen, match)
NP_STORED(IntelEvidence, sightings, has_more, has_connections)
NP_STORED(Incident, suspect, target, protocol, port, ports, failed_flows, packets, ip_bytes,
          confidence, score, technique_id, technique, reasons, matches, subjects, sample_row)
NP_STORED(Pacing, has_news, was_reported)
NP_STORED(Claim, key, first)
NP_STORED(DistinctCounter<Address>, leader, lead, first, lowest)
NP_STORED(DistinctCounter<uint32_t>, leader, lead, first, lowest)
NP_STORED(RowCorrelator::RecentAlert, class_hash, row, time)
NP_STORED(RowCorrelator::Subject, rows, seen_at, recent)
NP_STORED(RowCorrelator::State, rows, history, subjects, closes_at)

NP_STORED(Relation, kind, source, target, name, addresses, is_relayed, protocol, port, first, last,
          calls, flows, failed_flows, packets, ip_bytes, sent_bytes, received_bytes, interval,
          jitter, has_bursts, active_hours, hosts, score, alert, class_name)

void to_json(StoredJson& value, const SampleFlow& sample) {
  value = {{"flow", sample.flow}, {"record", RecordJson(sample.features, FlowColumns())}};
}

void from_json(const StoredJson& value, SampleFlow& sample) {
  sample = {value.at("flow"), RecordOf(value.at("record"), FlowColumns())};
}

void to_json(StoredJson& value, const RelationFinding& finding) {
  value = {{"id", finding.id},
           {"relation", finding.relation},
           {"record", RecordJson(finding.features, RelationColumns())},
           {"margin", finding.margin}};
}

void from_json(const StoredJson& value, RelationFinding& finding) {
  finding = {value.at("id"), value.at("relation"), RecordOf(value.at("record"), RelationColumns()),
             value.at("margin")};
  if (finding.relation.addresses.empty()) Fail("a relation has no address");
}

NP_STORED(IncidentState, class_name, side, host, is_allowed, stage, subject, id, pacing, alerts,
          last_alert, probabilities, score, margin, recent_score, first, last, flows, failed_flows,
          packets, ip_bytes, suspects, targets, services, suspect_names, target_names, samples,
          relations, claims, claimed_at, most_peers, backfilled_flows, intel, subjects, sample_row,
          reasons)

// NOLINTEND(readability-identifier-naming, misc-use-internal-linkage)

namespace {

// A line for each item.
template <typename Item>
Columns PageOf(std::span<const Item* const> items) {
  Columns page;
  std::string& lines = page["json"];
  for (const Item* item : items) lines += Dump(*item) + '\n';
  return page;
}

template <typename Item>
std::vector<Item> ItemsOf(const Columns& page) {
  std::vector<Item> items;
  for (const auto line : std::views::split(page.at("json"), '\n')) {
    if (!line.empty()) items.push_back(ParseStored<Item>({line.begin(), line.end()}));
  }
  return items;
}

}  // namespace

std::string FlowJson(const Flow& flow) { return Dump(flow); }
std::string FeaturesJson(std::span<const float> features) {
  return Dump(RecordJson(features, FlowColumns()));
}
std::string DetailsJson(const Incident& incident) { return Dump(incident); }

Columns ToPage(std::span<const IncidentState* const> states) { return PageOf(states); }
Columns ToPage(std::span<const FlowUpdate* const> updates) { return PageOf(updates); }
Columns ToPage(const std::vector<KeyedEvents>& events) {
  std::vector<const KeyedEvents*> items;
  for (const KeyedEvents& item : events) items.push_back(&item);
  return PageOf<KeyedEvents>(items);
}
Columns ToPage(const RowCorrelator::State& state) { return {{"json", Dump(state)}}; }

std::vector<IncidentState> StatesOf(const Columns& page) { return ItemsOf<IncidentState>(page); }
std::vector<FlowUpdate> UpdatesOf(const Columns& page) { return ItemsOf<FlowUpdate>(page); }
std::vector<KeyedEvents> EventsOf(const Columns& page) { return ItemsOf<KeyedEvents>(page); }
RowCorrelator::State RowStateOf(const Columns& page) {
  return ParseStored<RowCorrelator::State>(page.at("json"));
}

}  // namespace neuropulse
