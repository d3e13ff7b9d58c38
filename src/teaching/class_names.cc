#include "teaching/class_names.h"

#include <algorithm>
#include <array>
#include <string_view>

#include "base/fail.h"
#include "base/records.h"
#include "io/text.h"

namespace neuropulse {
namespace {

constexpr auto kWordsForBenign = std::to_array<std::string_view>(
    {"benign", "normal", "harmless", "legitimate", "legit", "clean", "safe", "good", "ok", "okay",
     "allowed", "trusted", "background", "falsealarm", "falsepositive", "fp"});
constexpr std::string_view kSeparators = " -_./";
constexpr std::string_view kDigits = "0123456789";

std::string Without(std::string text, std::string_view characters) {
  std::erase_if(text, [&](char c) { return characters.find(c) != std::string_view::npos; });
  return text;
}

// An edit adds, drops or changes a letter, or swaps two neighbours.
bool IsWithinEdits(std::string_view a, std::string_view b, int edits) {
  const size_t same = std::ranges::mismatch(a, b).in1 - a.begin();
  a.remove_prefix(same);
  b.remove_prefix(same);
  if (a.empty() || b.empty()) return std::ssize(a) + std::ssize(b) <= edits;
  const auto rest = [&](size_t of_a, size_t of_b) {
    return IsWithinEdits(a.substr(of_a), b.substr(of_b), edits - 1);
  };
  const bool swapped = a.size() > 1 && b.size() > 1 && a[0] == b[1] && a[1] == b[0];
  return edits > 0 && (rest(1, 0) || rest(0, 1) || rest(1, 1) || (swapped && rest(2, 2)));
}

// This mistake turns harmless records into an attack, so the net is wider than between attacks.
bool MeansBenign(const std::string& name) {
  constexpr size_t kLongWord = 6;
  const std::string letters = Without(Without(name, kSeparators), kDigits);
  return std::ranges::any_of(kWordsForBenign, [&](std::string_view word) {
    if (word.size() < kLongWord) return letters == word;
    return IsWithinEdits(letters, word, letters.starts_with(word[0]) ? 2 : 1);
  });
}

// What tells variants apart, as in worm2 and worm-b: the digits, and a last letter that stands
// alone.
std::string VariantMark(const std::string& name) {
  std::string mark = Without(name, Without(name, kDigits));
  if (name.size() > 1 && kSeparators.find(name[name.size() - 2]) != std::string_view::npos &&
      kDigits.find(name.back()) == std::string_view::npos) {
    mark += name.back();
  }
  return mark;
}

bool IsMisspelling(const std::string& name, const std::string& other) {
  constexpr size_t kShortest = 4;
  const std::string a = Without(name, kSeparators);
  const std::string b = Without(other, kSeparators);
  if (a.empty() || b.empty() || VariantMark(name) != VariantMark(other)) return false;
  if (a == b) return true;
  // A first letter is seldom mistyped, and often names a family: qbot and zbot, or dos and ddos.
  const bool by_first_letter = a.substr(1) == b.substr(1) || a.substr(1) == b || a == b.substr(1);
  return std::max(a.size(), b.size()) >= kShortest && !by_first_letter && IsWithinEdits(a, b, 1);
}

}  // namespace

void CheckNewClasses(std::span<const std::string> classes, size_t known) {
  for (size_t id = known; id < classes.size(); ++id) {
    const std::string name = Folded(classes[id]);
    for (size_t other = 0; other < id; ++other) {
      if (IsMisspelling(name, Folded(classes[other])) || (other == kBenign && MeansBenign(name))) {
        Fail("{} would be a new class of attack. Did you mean {}? If not, insist with --force",
             Quoted(classes[id]), Quoted(classes[other]));
      }
    }
  }
}

}  // namespace neuropulse
