#pragma once

#include <cstdint>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <span>
#include <vector>

#include "sources/live/netflow/record.h"

namespace neuropulse::netflow {

// One field of a template, as the exporter describes it.
struct Specifier {
  Element element;
  uint16_t length;

  bool operator==(const Specifier&) const = default;
};

struct TemplateKey {
  Address exporter;
  uint16_t version;
  uint32_t domain;
  uint16_t id;
  uint16_t port;  // The exporter's.

  auto operator<=>(const TemplateKey&) const = default;
};

// The templates of all exporters, in bounded memory. libfixbuf holds them and decodes with them. It
// reads version 9 only from a socket of its own, and has no limits, so it gets only what was
// checked.
class Templates {
 public:
  static constexpr size_t kMost = 4096;
  static constexpr size_t kMostOfOneExporter = 1024;
  static constexpr size_t kMostFields = 256;

  using RecordSink = std::function<void(const Record& record, bool is_options)>;

  Templates();
  ~Templates();
  Templates(const Templates&) = delete;
  Templates& operator=(const Templates&) = delete;

  // When there is no room, the one that has gone unused longest makes way. Throws Error.
  void Add(const TemplateKey& key, std::vector<Specifier> fields, bool is_options);

  // Gives `sink` the records in the body of a data set. Returns false if its template is unknown.
  // Throws Error for a record that does not fit.
  bool Decode(const TemplateKey& key, std::span<const uint8_t> body, const RecordSink& sink);

  size_t size() const { return index_.size(); }
  size_t evicted() const { return evicted_; }

 private:
  class Library;

  struct Entry {
    TemplateKey key;
    std::vector<Specifier> fields;
    bool is_options;
    uint16_t slot;  // Its id within libfixbuf.
    Record blank;
    uint64_t added;
  };
  using Entries = std::list<Entry>;

  Entries::iterator Find(const TemplateKey& key);
  void MakeRoom(const Address& exporter);
  void Remove(Entries::iterator entry);

  std::unique_ptr<Library> library_;
  Entries entries_;  // The least recently used first.
  std::map<TemplateKey, Entries::iterator> index_;
  std::map<Address, size_t> counts_;
  std::vector<uint16_t> free_slots_;
  uint64_t added_ = 0;
  size_t evicted_ = 0;
};

}  // namespace neuropulse::netflow
