#include "apps/watch/flow_log.h"

#include <thread>

#include "outputs/report.h"

namespace neuropulse {
namespace {

constexpr size_t kMostFlowMessages = 1000;
constexpr size_t kFlowMessageBytes = 16'384;

}  // namespace

FlowLog::FlowLog(const WatchSettings& settings, Metrics& metrics) : metrics_(metrics) {
  if (!settings.flows.empty())
    channel_.emplace(settings.flows, OpenFileSink(settings.flows, Durability::kInCache));
}

void FlowLog::Add(const Flow& flow, const NameJoin& names) {
  if (!channel_) return;
  Flow named = flow;
  names.NameByLookup(named);
  AddNamed(named);
}

void FlowLog::AddNamed(const Flow& flow) {
  if (!channel_) return;
  OutputChannel& channel = *channel_;
  std::deque<Message>& waiting = channel.waiting;
  if (waiting.empty() || waiting.back().text.size() >= kFlowMessageBytes) {
    if (!waiting.empty()) channel.Pump(metrics_);
    if (channel.is_failing && waiting.size() >= kMostFlowMessages)
      return metrics_.Drop(Loss::kFlowNotLogged, 1);
    waiting.emplace_back();
  }
  waiting.back().text += ToJson(flow);
}

void FlowLog::Pump() {
  if (channel_) channel_->Pump(metrics_);
}

void FlowLog::Drain(Clock::duration limit) {
  const Clock::time_point deadline = Clock::now() + limit;
  for (Pump(); is_writing() && Clock::now() < deadline; Pump())
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

void FlowLog::Reopen() {
  if (channel_) channel_->Reopen(metrics_);
}

bool FlowLog::is_full() const {
  return channel_ && !channel_->is_failing && channel_->waiting.size() >= kMostFlowMessages;
}

}  // namespace neuropulse
