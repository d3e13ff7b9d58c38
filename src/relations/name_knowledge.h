#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "io/safetensors.h"
#include "net/name_lists.h"

namespace neuropulse {

enum class Familiarity : uint8_t { kUnknown, kPopular, kOrganisation, kHosted, kDynamic };

// What a model has learned from lists of names and networks. It holds hashes, and no name.
class NameKnowledge {
 public:
  static NameKnowledge Learn(const NameLists& lists);
  // Throws Error for damaged tensors.
  static NameKnowledge Read(const Safetensors& file);
  void Write(Safetensors& file) const;

  // The end of `name` that one party controls: its registered domain, or under dynamic DNS one
  // label more.
  std::string_view DestinationOf(const std::string& name) const;

  // These three take a destination.
  Familiarity FamiliarityOf(std::string_view destination) const;
  // The share of the listed domains, in percent, that have the same last label.
  float SuffixShare(std::string_view destination) const;
  Provider ProviderOf(const Address& address) const;

  // How unlike the listed names this text is spelt, in bits for each letter. Words have about 3.5,
  // and random letters 6 or more.
  float Randomness(std::string_view labels) const;

 private:
  enum Mark : uint8_t { kPopular = 1, kOrganisation = 2, kRented = 4, kDynamic = 8 };
  static constexpr uint32_t kMarkBits = 4;
  static constexpr size_t kLetters = 30;
  static constexpr size_t kSuffixBuckets = 16'384;

  // Of the first 64 bits of an IPv6 address, or of all that IPv4 has.
  struct Range {
    uint64_t first;
    uint64_t last;
    uint64_t provider;
    auto operator<=>(const Range&) const = default;
  };

  class Learner;

  static uint32_t HashOfDomain(std::string_view domain);
  static size_t SuffixBucket(std::string_view name);
  static uint64_t PlaceOf(const Address& address);
  // Calls visit(index) for each letter, with the index of it and the two before it.
  static void ForEachTrigram(std::string_view labels, const auto& visit);
  uint32_t MarksOf(std::string_view domain) const;

  std::vector<uint32_t> domains_;  // Rising. Each is a hash, with marks in its lowest bits.
  std::vector<uint8_t> costs_ = std::vector<uint8_t>(kLetters * kLetters * kLetters);  // 1/16 bit.
  std::vector<float> suffixes_ = std::vector<float>(kSuffixBuckets);
  std::vector<Range> ranges_;  // Rising, and none overlaps another.
};

}  // namespace neuropulse
