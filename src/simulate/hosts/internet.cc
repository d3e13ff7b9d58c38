#include "simulate/hosts/internet.h"

#include <algorithm>

#include "simulate/traffic/made_up_names.h"
#include "simulate/traffic/site.h"

namespace neuropulse::sim {
namespace {

std::string FirstLabel(const std::string& name) { return name.substr(0, name.find('.')); }

std::string Pronounceable(Random& random, size_t count) {
  std::string word;
  while (word.size() < count)
    word += Letters(random, 1, word.size() % 2 == 0 ? "bcdfghjklmnpqrstvwxz" : "aeiouy");
  return word;
}

}  // namespace

std::string Letters(Random& random, size_t count, std::string_view alphabet) {
  std::string text(count, ' ');
  for (char& letter : text) letter = alphabet[random.Below(alphabet.size())];
  return text;
}

Internet::Internet(const std::string& lists) : is_listed_(!lists.empty()) {
  if (is_listed_) {
    lists_ = NameLists::Read(lists);
    std::erase_if(lists_.providers, [](const auto& one) { return !one.first.address.is_v4(); });
    return;
  }
  Random random(1);
  for (int i = 0; i < 1000; ++i) {
    lists_.popular.push_back(Domain(random, Owner::kVendor));
    lists_.ordinary.push_back(Domain(random, Owner::kStranger));
  }
  lists_.organisations = lists_.popular;
  lists_.rented = {"example"};
  lists_.dynamic = {"dynamic.example"};
}

// Attackers buy what is cheap, and also what everyone else does.
std::string Internet::Suffix(Random& random) const {
  if (!is_listed_) return random.OneOf({".example", ".test"});
  if (random.Chance(0.04)) return ".example";
  if (random.Chance(0.55))
    return random.OneOf({".com", ".com", ".com", ".com", ".net", ".org", ".ru"});
  return random.OneOf({".info", ".biz", ".top", ".xyz", ".club", ".online", ".site", ".pw", ".tk",
                       ".su", ".cc", ".icu", ".shop", ".live", ".cyou", ".ws"});
}

std::string Internet::Name(Random& random, Standing standing) const {
  const auto word = [&] { return FirstLabel(random.OneOf(lists_.ordinary)); };
  const std::string host = random.OneOf({"", "www.", "api.", "cdn.", "update."});
  switch (standing) {
    case Standing::kNameless:
      return "";
    case Standing::kPopular:
      return host + random.OneOf(lists_.popular);
    case Standing::kOrganisation:
      return host + random.OneOf(lists_.organisations);
    case Standing::kOrdinary:
      // Vendors and advertisers favour .com, and now and then an abbreviation or a new ending.
      if (random.Chance(0.25)) return host + random.OneOf(lists_.ordinary);
      return host + (random.Chance(0.9) ? word() : Letters(random, 4 + random.Below(6))) +
             random.Weighted<const char*>({{66, ".com"},
                                           {14, ".net"},
                                           {9, ".io"},
                                           {4, ".org"},
                                           {4, ".cn"},
                                           {2, ".cloud"},
                                           {1, ".xyz"},
                                           {4, ".example"}});
    case Standing::kHosted:
      return (random.Chance(0.5) ? word()
                                 : Letters(random, 14, "abcdefghijklmnopqrstuvwxyz0123456789")) +
             '.' +
             (is_listed_
                  ? random.OneOf({"cloudfront.net", "azurewebsites.net", "herokuapp.com",
                                  "appspot.com", "s3.amazonaws.com", "workers.dev", "github.io"})
                  : lists_.rented.front());
    case Standing::kDynamic:
      return word() + '.' + random.OneOf(lists_.dynamic);
    case Standing::kThrowaway:
      break;
  }
  if (random.Chance(0.3)) return GeneratedDomain(random, random.Next());
  return (random.Chance(0.7) ? "" : host) + word() + Suffix(random);
}

std::string Internet::GeneratedDomain(Random& random, uint64_t style) const {
  Random family(style);
  const size_t count =
      static_cast<size_t>(family.LogUniform(6, 26)) + random.Below(1 + family.Below(6));
  const std::string suffix = Suffix(family.Chance(0.5) ? family : random);
  const double kind = family.Uniform();
  if (kind < 0.5) return Letters(random, count) + suffix;
  if (kind < 0.65) return Letters(random, count + 6, "0123456789abcdef") + suffix;
  if (kind < 0.9) return Pronounceable(random, count) + suffix;
  return FirstLabel(random.OneOf(lists_.ordinary)).substr(0, 8) +
         FirstLabel(random.OneOf(lists_.ordinary)).substr(0, 8) + suffix;
}

Address Internet::Server(Random& random, Provider provider) const {
  constexpr int kTries = 2000;
  for (int i = 0; i < kTries && provider != Provider::kNone && !lists_.providers.empty(); ++i) {
    const auto& [subnet, listed] = lists_.providers[random.Below(lists_.providers.size())];
    if (listed == provider)
      return Site::Along(subnet.address, random.Below(size_t{1} << (128 - subnet.bits)));
  }
  return Site::Along(Site::Named("100.64.0.0"), random.Below(4'000'000));
}

}  // namespace neuropulse::sim
