#include "sources/flow_labels.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <regex>

#include "base/fail.h"
#include "base/records.h"
#include "net/flow_update.h"

namespace neuropulse {
namespace {

bool Mentions(const std::string& text, const char* pattern) {
  return std::regex_search(text, std::regex(pattern));
}

// The Stratosphere Laboratory's logs say Malicious, and then what kind in free words.
std::string AttackClass(const std::string& words) {
  constexpr std::array<std::pair<const char*, const char*>, 5> kKinds = {
      {{"scan", "scan"},
       {"flood", "(^|[^a-z])d?dos([^a-z]|$)|flood|denial.of.service"},
       {"bruteforce", "brute"},
       {"tunnel", "tunnel"},
       {"c2", "(^|[^a-z])(c&c|cc|c2)([^a-z]|$)|command.and.control"}}};
  for (const auto& [name, pattern] : kKinds) {
    if (Mentions(words, pattern)) return name;
  }
  return "malicious";
}

// Empty for a label that says nothing for sure.
std::string ClassName(std::string_view label, std::string_view detail) {
  const std::string key = Folded(label);
  if (key.starts_with("flow=")) {
    if (Mentions(key, "^flow=(from-)?(botnet|malware|malicious)")) return AttackClass(key);
    return Mentions(key, "^flow=(from-)?(normal|benign)") ? "benign" : "";
  }
  // Some copies have the detail in the same cell.
  if (Mentions(key, "^benign +-$")) return "benign";
  if (Mentions(key, "^malicious( |$)")) return AttackClass(key + ' ' + Folded(detail));
  const bool says_nothing = key == "background" || key == "(empty)" || IsNoClass(key);
  return says_nothing ? "" : std::string(label);
}

}  // namespace

FlowLabels::FlowLabels(std::span<const std::string> known, const std::string& benign)
    : benign_key_(LabelKey(benign)), labels_(known, "") {}

void FlowLabels::Require(const std::string& name, std::string_view advice) const {
  if (!ids_.empty()) return;
  Fail(
      "{}: no flow has a label, which a Zeek or Argus log gives in the column 'label', or the one "
      "in --label{}",
      name, advice);
}

uint16_t FlowLabels::Read(const LogRow& row, const LineReader& lines) {
  constexpr size_t kMostBytes = 1024;
  constexpr size_t kMostLabels = 10'000;
  if (row.Label().empty()) return kUnlabelled;
  key_.assign(row.Label()).append("\n").append(row.LabelDetail());
  if (const auto found = ids_.find(key_); found != ids_.end()) return found->second;
  const std::string where = fmt::format("{}:{}", lines.name(), lines.number());
  if (key_.size() > kMostBytes) Fail("{}: a label is limited to {} bytes", where, kMostBytes);
  if (ids_.size() == kMostLabels) Fail("{}: over the limit of {} labels", where, kMostLabels);
  if (LabelKey(row.Label()) == benign_key_) return ids_[key_] = kBenign;
  const std::string name = ClassName(row.Label(), row.LabelDetail());
  return ids_[key_] = name.empty() ? kUnlabelled : labels_.Named(name, where);
}

}  // namespace neuropulse
