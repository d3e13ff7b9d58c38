#include "relations/name_knowledge.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <map>
#include <numeric>
#include <set>

#include "base/fail.h"
#include "base/records.h"
#include "base/stable_hash.h"
#include "net/names.h"
#include "snn/model/tensor_file.h"

namespace neuropulse {
namespace {

constexpr float kCostsInBit = 16;

std::string_view WithoutFirstLabel(std::string_view name) {
  return name.substr(std::min(name.find('.'), name.size() - 1) + 1);
}

template <typename Item>
void AddBytes(const std::string& name, const std::vector<Item>& items, Safetensors& file) {
  file.Add<uint8_t>(name, {items.size(), sizeof(Item)},
                    {reinterpret_cast<const uint8_t*>(items.data()), items.size() * sizeof(Item)});
}

template <typename Item>
std::vector<Item> RisingItems(const std::string& name, const Safetensors& file) {
  const std::vector<uint8_t> bytes = file.Values<uint8_t>(name);
  std::vector<Item> items(bytes.size() / sizeof(Item));
  CheckShape(file, name, {items.size(), sizeof(Item)});
  if (!items.empty()) std::memcpy(items.data(), bytes.data(), items.size() * sizeof(Item));
  if (!std::ranges::is_sorted(items)) Fail("the values of tensor '{}' do not rise", name);
  return items;
}

}  // namespace

uint32_t NameKnowledge::HashOfDomain(std::string_view domain) {
  return static_cast<uint32_t>(StableHash(domain) << kMarkBits);
}

size_t NameKnowledge::SuffixBucket(std::string_view name) {
  return StableHash(name.substr(name.rfind('.') + 1)) % kSuffixBuckets;
}

uint64_t NameKnowledge::PlaceOf(const Address& address) {
  const std::span<const uint8_t> bytes(address.bytes);
  uint64_t place = 0;
  for (const uint8_t byte : address.is_v4() ? bytes.last(8) : bytes.first(8))
    place = place << 8 | byte;
  return place;
}

// All digits are one letter, and so are all signs that a host name should not have.
void NameKnowledge::ForEachTrigram(std::string_view labels, const auto& visit) {
  constexpr size_t kEdge = 0;
  size_t index = kEdge;
  for (const char c : labels) {
    size_t letter = c == '-' ? 28 : 29;
    if (c >= 'a' && c <= 'z') letter = 1 + c - 'a';
    if (c >= '0' && c <= '9') letter = 27;
    index = c == '.' ? kEdge : index % (kLetters * kLetters) * kLetters + letter;
    if (c != '.') visit(index);
  }
}

class NameKnowledge::Learner {
 public:
  // A list of popular names may hold hosts, and suffixes such as co.uk that say nothing.
  void AddFamiliar(const std::string& name, uint32_t mark) {
    const std::string domain(RegisteredDomain(name));
    if (IsRegistrySuffix(domain) || Address::Parse(domain)) return;
    if (mark != 0) marks_[HashOfDomain(domain)] |= mark;
    if (!spelt_.insert(domain).second) return;
    ++known_.suffixes_[SuffixBucket(domain)];
    ForEachTrigram(domain.substr(0, domain.find('.')), [&](size_t index) { ++trigrams_[index]; });
  }

  void AddShared(std::string_view name, Mark mark) { marks_[HashOfDomain(name)] |= mark; }

  void AddProvider(const Subnet& subnet, Provider provider) {
    const size_t bits = subnet.address.is_v4() ? subnet.bits - 64 : subnet.bits;
    const uint64_t rest = bits >= 64 ? 0 : UINT64_MAX >> bits;
    const uint64_t place = PlaceOf(subnet.address);
    listed_.push_back({place & ~rest, place | rest, static_cast<uint64_t>(provider)});
  }

  NameKnowledge Finish() {
    for (const auto& [hash, marks] : marks_) known_.domains_.push_back(hash | marks);
    for (float& count : known_.suffixes_) count *= 100 / static_cast<float>(spelt_.size());
    FitCosts();
    MergeRanges();
    return std::move(known_);
  }

 private:
  // A rare pair of letters borrows from all pairs that end alike.
  void FitCosts() {
    constexpr double kBorrowed = 10;
    std::vector<double> pairs(kLetters * kLetters, 1);
    for (size_t i = 0; i < trigrams_.size(); ++i) pairs[i % pairs.size()] += trigrams_[i];
    const auto total = [](const std::vector<double>& counts, size_t index) {
      const auto row = std::span(counts).subspan(index / kLetters * kLetters, kLetters);
      return std::reduce(row.begin(), row.end());
    };
    for (size_t i = 0; i < trigrams_.size(); ++i) {
      const double borrowed = kBorrowed * pairs[i % pairs.size()] / total(pairs, i % pairs.size());
      const double bits = -std::log2((trigrams_[i] + borrowed) / (total(trigrams_, i) + kBorrowed));
      known_.costs_[i] = static_cast<uint8_t>(std::min(255.0, std::round(kCostsInBit * bits)));
    }
  }

  // Where ranges overlap, the one that starts first keeps the addresses.
  void MergeRanges() {
    std::ranges::sort(listed_);
    std::vector<Range>& ranges = known_.ranges_;
    for (Range range : listed_) {
      if (!ranges.empty() && range.last <= ranges.back().last) continue;
      const bool touches = !ranges.empty() && range.first <= ranges.back().last + 1;
      if (touches) range.first = ranges.back().last + 1;
      if (touches && range.provider == ranges.back().provider) {
        ranges.back().last = range.last;
      } else {
        ranges.push_back(range);
      }
    }
  }

  NameKnowledge known_;
  std::map<uint32_t, uint32_t> marks_;
  std::set<std::string> spelt_;
  std::vector<double> trigrams_ = std::vector<double>(known_.costs_.size());
  std::vector<Range> listed_;
};

NameKnowledge NameKnowledge::Learn(const NameLists& lists) {
  Learner learner;
  for (const std::string& name : lists.popular) learner.AddFamiliar(name, kPopular);
  for (const std::string& name : lists.organisations) learner.AddFamiliar(name, kOrganisation);
  for (const std::string& name : lists.ordinary) learner.AddFamiliar(name, 0);
  for (const std::string& name : lists.rented) learner.AddShared(name, kRented);
  for (const std::string& name : lists.dynamic) learner.AddShared(name, kDynamic);
  for (const auto& [subnet, provider] : lists.providers) learner.AddProvider(subnet, provider);
  return learner.Finish();
}

void NameKnowledge::Write(Safetensors& file) const {
  AddBytes("names.domains", domains_, file);
  AddBytes("names.providers", ranges_, file);
  file.Add<uint8_t>("names.spelling", {kLetters, kLetters, kLetters}, costs_);
  file.Add<float>("names.suffixes", {kSuffixBuckets}, suffixes_);
}

NameKnowledge NameKnowledge::Read(const Safetensors& file) {
  NameKnowledge known;
  known.domains_ = RisingItems<uint32_t>("names.domains", file);
  known.ranges_ = RisingItems<Range>("names.providers", file);
  known.costs_ = file.Values<uint8_t>("names.spelling");
  known.suffixes_ = file.Values<float>("names.suffixes");
  const auto is_bad = [](const Range& range) {
    return range.provider > static_cast<uint64_t>(Provider::kService) || range.first > range.last;
  };
  const auto overlap = [](const Range& one, const Range& next) { return one.last >= next.first; };
  const auto is_share = [](float percent) { return percent >= 0 && percent <= 101; };
  if (known.costs_.size() != kLetters * kLetters * kLetters ||
      known.suffixes_.size() != kSuffixBuckets || std::ranges::any_of(known.ranges_, is_bad) ||
      std::ranges::adjacent_find(known.ranges_, overlap) != known.ranges_.end() ||
      !std::ranges::all_of(known.suffixes_, is_share))
    Fail("what it knows of names is damaged");
  return known;
}

uint32_t NameKnowledge::MarksOf(std::string_view domain) const {
  const uint32_t hash = HashOfDomain(domain);
  const auto found = std::ranges::lower_bound(domains_, hash);
  return found != domains_.end() && (*found ^ hash) >> kMarkBits == 0 ? *found ^ hash : 0;
}

std::string_view NameKnowledge::DestinationOf(const std::string& name) const {
  const std::string_view domain = RegisteredDomain(name);
  if (domain.size() + 1 >= name.size() || (MarksOf(domain) & kDynamic) == 0) return domain;
  return std::string_view(name).substr(name.rfind('.', name.size() - domain.size() - 2) + 1);
}

// The public suffix list parts the customers of a host, so their domains lie under a listed one.
Familiarity NameKnowledge::FamiliarityOf(std::string_view destination) const {
  const uint32_t own = MarksOf(destination);
  uint32_t above = 0;
  for (std::string_view parent = WithoutFirstLabel(destination);
       parent.find('.') != std::string_view::npos; parent = WithoutFirstLabel(parent))
    above |= MarksOf(parent);
  if ((own & kPopular) != 0) return Familiarity::kPopular;
  if ((above & kDynamic) != 0) return Familiarity::kDynamic;
  if ((own & kOrganisation) != 0) return Familiarity::kOrganisation;
  return above != 0 || (own & kRented) != 0 ? Familiarity::kHosted : Familiarity::kUnknown;
}

float NameKnowledge::SuffixShare(std::string_view destination) const {
  return suffixes_[SuffixBucket(destination)];
}

Provider NameKnowledge::ProviderOf(const Address& address) const {
  const uint64_t place = PlaceOf(address);
  const auto found = std::ranges::lower_bound(ranges_, place, {}, &Range::last);
  return found != ranges_.end() && found->first <= place ? static_cast<Provider>(found->provider)
                                                         : Provider::kNone;
}

float NameKnowledge::Randomness(std::string_view labels) const {
  float costs = 0;
  float letters = 0;
  ForEachTrigram(labels, [&](size_t index) {
    costs += static_cast<float>(costs_[index]);
    ++letters;
  });
  return letters > 0 ? costs / letters / kCostsInBit : kMissing;
}

}  // namespace neuropulse
