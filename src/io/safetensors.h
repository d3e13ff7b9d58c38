// The safetensors container: named arrays, and metadata that maps strings to strings.
#pragma once

#include <cstdint>
#include <cstring>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace neuropulse {

// Errors give the cause alone, for the caller to add the file's name.
class Safetensors {
 public:
  static Safetensors Parse(std::string_view bytes);
  // False if no safetensors file begins with these bytes.
  static bool CouldStart(std::string_view bytes);
  std::string Serialize() const;

  bool empty() const { return metadata_.empty() && arrays_.empty(); }

  void SetText(const std::string& key, std::string_view text) { metadata_[key] = text; }
  bool HasText(const std::string& key) const { return metadata_.contains(key); }
  const std::string& Text(const std::string& key) const;

  template <typename T>
  void Add(const std::string& name, std::vector<size_t> shape, std::span<const T> values) {
    arrays_[name] = {
        std::string(TypeName(T())), std::move(shape),
        std::string(reinterpret_cast<const char*>(values.data()), values.size_bytes())};
  }

  // Adds all texts and arrays of `part`, with `prefix` before their names.
  void AddPart(const std::string& prefix, const Safetensors& part);
  // Removes those whose names start with `prefix`, and returns them without it.
  Safetensors TakePart(const std::string& prefix);

  const std::vector<size_t>& Shape(const std::string& name) const { return Find(name).shape; }

  template <typename T>
  std::vector<T> Values(const std::string& name) const {
    const std::string& bytes = Bytes(name, TypeName(T()), sizeof(T));
    std::vector<T> values(bytes.size() / sizeof(T));
    if (!values.empty()) std::memcpy(values.data(), bytes.data(), bytes.size());
    return values;
  }

 private:
  struct Array {
    std::string type;
    std::vector<size_t> shape;
    std::string bytes;
  };

  static std::string_view TypeName(float /*type*/) { return "F32"; }
  static std::string_view TypeName(uint16_t /*type*/) { return "U16"; }
  static std::string_view TypeName(uint8_t /*type*/) { return "U8"; }
  const Array& Find(const std::string& name) const;
  const std::string& Bytes(const std::string& name, std::string_view type, size_t item_size) const;

  std::map<std::string, std::string> metadata_;
  std::map<std::string, Array> arrays_;
};

}  // namespace neuropulse
