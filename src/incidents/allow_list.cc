#include <algorithm>
#include <iomanip>
#include <sstream>

#include "base/fail.h"
#include "incidents/classes.h"
#include "io/line_reader.h"
#include "io/text.h"
#include "neuropulse/incidents.h"

namespace neuropulse {

void AllowList::Add(std::string_view rule, const std::string& where) {
  constexpr size_t kMostRules = 10'000;
  if (rules_.size() == kMostRules)
    Fail("{}: an allow-list is limited to {} rules", where, kMostRules);
  std::istringstream stream{Folded(rule)};
  std::vector<std::string> words;
  for (std::string word; stream >> std::quoted(word);) words.push_back(word);
  if (words.empty() || words.size() > 3)
    Fail("{}: a rule is SOURCE [CLASS [TARGET]], not {}", where, Quoted(rule));
  words.resize(3, "*");
  rules_.push_back(
      {Subnet::Parse(words[0], where), words[1], Subnet::Parse(words[2], where), where});
}

void AllowList::Load(const std::string& path) {
  LineReader lines(path);
  for (std::string_view line; lines.Next(line);) {
    const std::string rule = Folded(line.substr(0, line.find('#')));
    if (!rule.empty()) Add(rule, fmt::format("{}:{}", lines.name(), lines.number()));
  }
}

void AllowList::CheckClasses(const std::vector<std::string>& names) const {
  for (const Rule& rule : rules_) {
    if (rule.class_name != "*" && rule.class_name != kIntelClass &&
        std::ranges::count(names, rule.class_name, Folded) == 0) {
      Fail("{}: the model has no class {}; it has {}", rule.where, Quoted(rule.class_name),
           fmt::join(names, ", "));
    }
  }
}

bool AllowList::Allows(const Address& source, std::string_view class_name,
                       const Address& target) const {
  return std::ranges::any_of(rules_, [&](const Rule& rule) {
    return rule.source.Holds(source) && rule.target.Holds(target) &&
           (rule.class_name == "*" || rule.class_name == Folded(class_name));
  });
}

}  // namespace neuropulse
