#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "net/home_networks.h"
#include "neuropulse/incidents.h"
#include "neuropulse/relations.h"

namespace neuropulse {

// The most frequent names on one side of an incident's alerts.
struct PartyNames {
  // The names that one address had under one registered domain.
  struct Entry {
    Address address;
    std::string domain;
    std::string name;  // The labels in which they all end.
    std::optional<uint16_t> relay_port = {};
    bool is_own = false;  // The host gave it to DHCP.
    size_t count = 1;
  };

  // The name may be empty.
  void AddHost(const Address& host, std::string_view name);
  // The responder's name. If `may_be_relayed`, what a proxy or a resolver was asked for instead.
  void AddServer(const Flow& flow, bool may_be_relayed);
  void AddRelation(const Relation& relation);

  // Sets the names of a party that has its address.
  void Name(Party& party, const HomeNetworks& home) const;

  std::vector<Entry> entries;

 private:
  void Add(Entry&& entry);
};

}  // namespace neuropulse
