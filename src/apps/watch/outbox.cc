#include "apps/watch/outbox.h"

#include <algorithm>
#include <ranges>
#include <thread>
#include <utility>

#include "base/fail.h"
#include "outputs/eve.h"

namespace neuropulse {

Outbox::Outbox(const WatchSettings& settings, Metrics& metrics) : metrics_(metrics) {
  std::vector<OutputChannel> channels = OpenOutputs(settings, metrics);
  outputs_.reserve(channels.size());
  for (size_t i = 0; i < channels.size(); ++i)
    outputs_.push_back({std::move(channels[i]), OutputKey(settings.output[i])});
}

// A new output takes over from those that are gone. If none is, it gets only new reports.
void Outbox::Start(Store& store) {
  store_ = &store;
  last_ = store.LastReport();
  const Store::Deliveries stored = store.LoadDeliveries();
  uint64_t inherited = last_;
  for (const auto& [key, delivered] : stored) {
    if (std::ranges::count(outputs_, key, &Output::key) == 0)
      inherited = std::min(inherited, delivered);
  }
  for (Output& output : outputs_) {
    output.delivered = stored.contains(output.key) ? stored.at(output.key) : inherited;
    output.channel.sink->Start();
  }
}

void Outbox::Reopen() {
  for (Output& output : outputs_) output.channel.Reopen(metrics_);
}

void Outbox::Report(Store::StoredIncident stored) {
  const Incident& incident = stored.incident;
  std::optional<Store::Reported> before;
  try {
    before = store_->FindReported(incident.id);
  } catch (const Error& error) {
    metrics_.log().WriteSeldom("lookup",
                               fmt::format("warning: {}; a report may repeat", error.what()));
  }
  const bool closes = stored.status == IncidentStatus::kClosed;
  if (before && incident.last <= before->last && incident.flows <= before->flows &&
      (before->is_closed || !closes))
    return;
  if (before && !closes) stored.status = IncidentStatus::kUpdated;
  if (stored.status == IncidentStatus::kOpened) ++metrics_.status().incidents[incident.class_name];
  stored.is_reported = true;
  Post({ToEve(incident, {stored.sensor, stored.status}), incident.id});
  stored.incident.spikes.clear();
  unsaved_.back().incident = std::move(stored);
}

void Outbox::Remember(Store::StoredIncident stored) {
  stored.is_reported = true;
  store_->Transact([&] { store_->PutIncident(stored); });
}

void Outbox::Post(const Message& message) {
  unsaved_.push_back({{++last_, message.incident, message.text}, std::nullopt});
}

void Outbox::Save() {
  if (unsaved_.empty() && !has_moved_) return;
  store_->Transact([&] {
    for (const auto& [report, incident] : unsaved_) {
      store_->PutReport(report);
      if (incident) store_->PutIncident(*incident);
    }
    Store::Deliveries deliveries;
    for (const Output& output : outputs_) deliveries[output.key] = output.delivered;
    store_->PutDeliveries(deliveries);
  });
  unsaved_.clear();
  has_moved_ = false;
}

void Outbox::TrySave() {
  constexpr const char* kWhat = "storing reports";
  if (Clock::now() < retry_at_) return;
  try {
    Save();
    metrics_.ClearHealthError(kWhat);
  } catch (const Error& error) {
    retry_at_ = Clock::now() + std::chrono::seconds(1);
    metrics_.SetHealthError(kWhat, fmt::format("{}; reports wait in memory", error.what()));
    while (is_full() && unsaved_.front().report.number <= LeastDelivered()) unsaved_.pop_front();
  }
}

uint64_t Outbox::LeastDelivered() const {
  return std::ranges::min_element(outputs_, {}, &Output::delivered)->delivered;
}

std::vector<Store::Report> Outbox::ReportsAfter(uint64_t number) {
  constexpr size_t kMostAtOnce = 1000;
  const uint64_t saved = last_ - unsaved_.size();
  std::vector<Store::Report> reports;
  if (number < saved) reports = store_->ReportsAfter(number, kMostAtOnce);
  for (size_t i = number - std::min(number, saved);
       i < unsaved_.size() && reports.size() < kMostAtOnce; ++i)
    reports.push_back(unsaved_[i].report);
  return reports;
}

// A gap in the numbers is of reports that the store's limits have deleted.
void Outbox::Pump(Output& output) {
  const auto move_to = [&](uint64_t number, uint64_t taken) {
    metrics_.Drop(Loss::kReportDeleted, number - output.delivered - taken);
    metrics_.status().delivered += taken;
    output.delivered = number;
    has_moved_ = true;
  };
  if (output.numbers.empty() && output.delivered < last_) {
    for (Store::Report& report : ReportsAfter(output.delivered)) {
      output.numbers.push_back(report.number);
      output.channel.waiting.push_back({std::move(report.line), report.incident});
    }
    if (output.numbers.empty()) move_to(last_, 0);
  }
  for (size_t count = output.channel.Pump(metrics_); count > 0; --count) {
    move_to(output.numbers.front(), 1);
    output.numbers.pop_front();
  }
}

void Outbox::Pump() {
  TrySave();
  uint64_t& undelivered = metrics_.status().undelivered = 0;
  for (Output& output : outputs_) {
    Pump(output);
    TrySave();
    undelivered += last_ - output.delivered;
  }
}

bool Outbox::Drain(Clock::duration limit) {
  const Clock::time_point deadline = Clock::now() + limit;
  for (Pump(); !is_empty() && Clock::now() < deadline; Pump())
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  return is_empty();
}

}  // namespace neuropulse
