#include "sources/live/netflow/templates.h"

#include <endian.h>
#include <fixbuf/public.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "base/fail.h"

namespace neuropulse::netflow {
namespace {

constexpr Element kPadding = {210};
constexpr uint16_t kFirstSlot = 256;

uint16_t LengthInValues(size_t field) {
  if (field < kNumbers) return sizeof(uint64_t);
  return field < kSource6 ? 4 : 16;
}

// Keeps the fields that we read, and turns the others into padding. libfixbuf would remember for
// ever each element that is new to it. Marks in `blank` what the records have.
std::vector<Specifier> Simplify(std::span<const Specifier> fields, Record& blank) {
  std::vector<Specifier> kept;
  size_t least_bytes = 0;
  for (const auto& [element, length] : fields) {
    least_bytes += length == FB_IE_VARLEN ? 1 : length;
    const size_t field = std::ranges::find(Elements(), element) - Elements().begin();
    if (length == 0) continue;
    if (field < kFields && !blank.has[field] &&
        (field < kNumbers ? length <= LengthInValues(field) : length == LengthInValues(field))) {
      blank.has.set(field);
      if (field == kSource6) blank.has_six_first = !blank.has[kSource4];
      kept.push_back({element, length});
    } else if (!kept.empty() && kept.back().element == kPadding &&
               kept.back().length + length < FB_IE_VARLEN) {
      kept.back().length += length;
    } else {
      kept.push_back({kPadding, length});
    }
  }
  if (least_bytes == 0 || least_bytes >= FB_IE_VARLEN)
    Fail("a template's records would have {} bytes", least_bytes);
  return kept;
}

}  // namespace

class Templates::Library {
 public:
  Library() {
    std::vector<Specifier> all;
    for (size_t field = 0; field < kFields; ++field)
      all.push_back({Elements()[field], LengthInValues(field)});
    Add(kFirstSlot, all, /*is_ours=*/true);
    NP_ASSERT(fBufSetInternalTemplate(buffer_.get(), kFirstSlot, nullptr));
  }

  void Add(uint16_t slot, std::span<const Specifier> fields, bool is_ours = false) {
    fbTemplate_t* added = fbTemplateAlloc(SharedModel());
    GError* error = nullptr;
    for (const Specifier& field : fields) {
      fbInfoElement_t element = Describe(field);
      NP_ASSERT(fbTemplateAppend(added, &element, &error));
    }
    NP_ASSERT(fbSessionAddTemplate(session_, is_ours, slot, added, &error) == slot);
  }

  void Remove(uint16_t slot) { NP_ASSERT(fbSessionRemoveTemplate(session_, false, slot, nullptr)); }

  // It gets the set as an IPFIX message of its own.
  void Decode(uint16_t slot, std::span<const uint8_t> body, Values& values,
              const std::function<void()>& sink) {
    constexpr size_t kHeaderBytes = 20;
    const size_t size = kHeaderBytes + body.size();
    if (size > UINT16_MAX) Fail("a set has {} bytes", body.size());
    std::array<uint16_t, kHeaderBytes / 2> header = {htobe16(10), htobe16(size)};
    header[8] = htobe16(slot);
    header[9] = htobe16(body.size() + 4);
    message_.resize(size +
                    1);  // It reads the first byte of a length before it checks that there is one.
    std::memcpy(message_.data(), header.data(), kHeaderBytes);
    std::ranges::copy(body, message_.begin() + kHeaderBytes);
    fBufSetBuffer(buffer_.get(), message_.data(), size);
    GError* error = nullptr;
    for (size_t room = sizeof values;
         fBufNext(buffer_.get(), reinterpret_cast<uint8_t*>(&values), &room, &error);
         room = sizeof values) {
      sink();
    }
    // A record that overruns its set is reported as the end of the message, and so is the end.
    const bool is_whole =
        error->code == FB_ERROR_EOM && std::strstr(error->message, "set header") != nullptr;
    g_error_free(error);
    if (!is_whole) Fail("a record runs past the end of its set");
  }

 private:
  static fbInfoElement_t Describe(const Specifier& field) {
    fbInfoElement_t element{};
    element.ent = field.element.enterprise;
    element.num = field.element.id;
    element.len = field.length;
    return element;
  }

  // It never changes, since templates have no other elements than these and padding.
  static fbInfoModel_t* SharedModel() {
    static fbInfoModel_t* const model = [] {
      // The library would print a line for each gap in a sequence.
      g_log_set_handler(
          nullptr, static_cast<GLogLevelFlags>(G_LOG_LEVEL_WARNING | G_LOG_LEVEL_MESSAGE),
          [](const gchar* /*domain*/, GLogLevelFlags /*level*/, const gchar* /*text*/,
             gpointer /*data*/) {},
          nullptr);
      fbInfoModel_t* made = fbInfoModelAlloc();
      // Exporters give numbers other sizes than the registry does, so each may have up to 8 bytes.
      for (size_t field = 0; field < kFields; ++field) {
        fbInfoElement_t element = Describe({Elements()[field], LengthInValues(field)});
        const std::string name = fmt::format("field{}", field);
        element.ref.name = name.c_str();
        element.type = field < kNumbers ? FB_UINT_64 : FB_OCTET_ARRAY;
        element.flags = field < kNumbers ? FB_IE_F_ENDIAN : FB_IE_F_NONE;
        fbInfoModelAddElement(made, &element);
      }
      return made;
    }();
    return model;
  }

  static fBuf_t* MakeBuffer(fbSession_t* session) {
    fBuf_t* buffer = fBufAllocForCollection(session, nullptr);
    fBufSetAutomaticMode(buffer, false);
    return buffer;
  }

  fbSession_t* session_ = fbSessionAlloc(SharedModel());  // The buffer frees it.
  std::unique_ptr<fBuf_t, decltype(&fBufFree)> buffer_{MakeBuffer(session_), fBufFree};
  std::vector<uint8_t> message_;
};

Templates::Templates() : library_(std::make_unique<Library>()) {
  for (size_t i = 0; i < kMost; ++i) free_slots_.push_back(kFirstSlot + i);
}

Templates::~Templates() = default;

void Templates::Add(const TemplateKey& key, std::vector<Specifier> fields, bool is_options) {
  if (fields.size() > kMostFields) Fail("a template is limited to {} fields", kMostFields);
  if (const auto old = index_.find(key); old != index_.end()) {
    Entry& entry = *old->second;
    if (entry.fields == fields && entry.is_options == is_options) {
      entry.added = ++added_;
      return entries_.splice(entries_.end(), entries_, old->second);
    }
    Remove(old->second);
  }
  Record blank;
  const std::vector<Specifier> simple = Simplify(fields, blank);
  MakeRoom(key.exporter);
  library_->Add(free_slots_.back(), simple);
  entries_.push_back({key, std::move(fields), is_options, free_slots_.back(), blank, ++added_});
  free_slots_.pop_back();
  index_.emplace(key, std::prev(entries_.end()));
  ++counts_[key.exporter];
}

void Templates::MakeRoom(const Address& exporter) {
  const auto count = counts_.find(exporter);
  const bool has_its_share = count != counts_.end() && count->second == kMostOfOneExporter;
  if (!has_its_share && size() < kMost) return;
  ++evicted_;
  Remove(std::ranges::find_if(entries_, [&](const Entry& entry) {
    return !has_its_share || entry.key.exporter == exporter;
  }));
}

void Templates::Remove(Entries::iterator entry) {
  library_->Remove(entry->slot);
  free_slots_.push_back(entry->slot);
  if (--counts_[entry->key.exporter] == 0) counts_.erase(entry->key.exporter);
  index_.erase(entry->key);
  entries_.erase(entry);
}

// Two programs on one host may give an id two meanings, and a relay may change the port. So a
// template from the same port counts, or else the newest from any.
Templates::Entries::iterator Templates::Find(const TemplateKey& key) {
  if (const auto same = index_.find(key); same != index_.end()) return same->second;
  const auto with_port = [&](uint16_t port) {
    return TemplateKey{key.exporter, key.version, key.domain, key.id, port};
  };
  const auto last = index_.upper_bound(with_port(UINT16_MAX));
  const auto newest =
      std::ranges::max_element(index_.lower_bound(with_port(0)), last, {},
                               [](const auto& other) { return other.second->added; });
  return newest != last ? newest->second : entries_.end();
}

bool Templates::Decode(const TemplateKey& key, std::span<const uint8_t> body,
                       const RecordSink& sink) {
  const auto entry = Find(key);
  if (entry == entries_.end()) return false;
  entries_.splice(entries_.end(), entries_, entry);
  Record record = entry->blank;
  library_->Decode(entry->slot, body, record.values, [&] { sink(record, entry->is_options); });
  return true;
}

}  // namespace neuropulse::netflow
