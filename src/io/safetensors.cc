#include "io/safetensors.h"

#include <bit>

#include "base/fail.h"
#include "io/json.h"

namespace neuropulse {
namespace {

static_assert(std::endian::native == std::endian::little,
              "arrays are stored as they are in memory");

constexpr size_t kLengthBytes = sizeof(uint64_t);
constexpr uint64_t kMaxHeaderBytes = 100'000'000;  // The limit of the format's own library.
constexpr const char* kMetadata = "__metadata__";

uint64_t HeaderLength(std::string_view bytes) {
  uint64_t length = 0;
  std::memcpy(&length, bytes.data(), kLengthBytes);
  return length;
}

}  // namespace

bool Safetensors::CouldStart(std::string_view bytes) {
  return bytes.size() <= kLengthBytes ||
         (HeaderLength(bytes) <= kMaxHeaderBytes && bytes[kLengthBytes] == '{');
}

Safetensors Safetensors::Parse(std::string_view bytes) {
  if (bytes.empty()) Fail("the file is empty");
  if (!CouldStart(bytes)) Fail("it is not a safetensors file");
  if (bytes.size() <= kLengthBytes || HeaderLength(bytes) > bytes.size() - kLengthBytes) {
    Fail("the file is cut short");
  }
  const std::string_view data = bytes.substr(kLengthBytes + HeaderLength(bytes));
  Safetensors file;
  try {
    const nlohmann::json header = ParseJson(bytes.substr(kLengthBytes, HeaderLength(bytes)));
    size_t used = 0;
    for (const auto& [name, entry] : header.items()) {
      if (name == kMetadata) {
        entry.get_to(file.metadata_);
        continue;
      }
      const auto [begin, end] = entry.at("data_offsets").get<std::pair<size_t, size_t>>();
      if (end > data.size()) Fail("the file is cut short");
      used += end - begin;
      if (begin > end || used > data.size()) Fail("its header is damaged: tensors overlap");
      file.arrays_[name] = {entry.at("dtype"), entry.at("shape"),
                            std::string(data.substr(begin, end - begin))};
    }
  } catch (const nlohmann::json::exception& error) {
    Fail("its header is damaged: {:.200}", error.what());
  }
  return file;
}

std::string Safetensors::Serialize() const {
  nlohmann::json entries = {{kMetadata, metadata_}};
  std::string data;
  // Wider types go first, which keeps every array aligned.
  for (const std::string_view type :
       {TypeName(float()), TypeName(uint16_t()), TypeName(uint8_t())}) {
    for (const auto& [name, array] : arrays_) {
      if (array.type != type) continue;
      entries[name] = {{"dtype", array.type},
                       {"shape", array.shape},
                       {"data_offsets", {data.size(), data.size() + array.bytes.size()}}};
      data += array.bytes;
    }
  }
  std::string header = entries.dump();
  header.resize((header.size() + 7) / 8 * 8, ' ');
  const uint64_t length = header.size();
  return std::string(reinterpret_cast<const char*>(&length), kLengthBytes) + header + data;
}

void Safetensors::AddPart(const std::string& prefix, const Safetensors& part) {
  for (const auto& [key, text] : part.metadata_) metadata_[prefix + key] = text;
  for (const auto& [name, array] : part.arrays_) arrays_[prefix + name] = array;
}

Safetensors Safetensors::TakePart(const std::string& prefix) {
  const auto move = [&](auto& from, auto& to) {
    for (auto next = from.lower_bound(prefix);
         next != from.end() && next->first.starts_with(prefix);) {
      auto node = from.extract(next++);
      node.key().erase(0, prefix.size());
      to.insert(std::move(node));
    }
  };
  Safetensors part;
  move(metadata_, part.metadata_);
  move(arrays_, part.arrays_);
  return part;
}

const std::string& Safetensors::Text(const std::string& key) const {
  if (!HasText(key)) Fail("its metadata is damaged: there is no '{}'", key);
  return metadata_.at(key);
}

const Safetensors::Array& Safetensors::Find(const std::string& name) const {
  if (!arrays_.contains(name)) Fail("it has no tensor '{}'", name);
  return arrays_.at(name);
}

const std::string& Safetensors::Bytes(const std::string& name, std::string_view type,
                                      size_t item_size) const {
  const Array& array = Find(name);
  auto size = static_cast<double>(item_size);  // A double cannot wrap around.
  for (const size_t extent : array.shape) size *= static_cast<double>(extent);
  if (array.type != type || size != static_cast<double>(array.bytes.size())) {
    Fail("tensor '{}' has the wrong type or size", name);
  }
  return array.bytes;
}

}  // namespace neuropulse
