#pragma once

#include <simdjson.h>

#include <cstddef>
#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <utility>

#include "io/text.h"

namespace neuropulse {

// Finds the values of known names in one JSON object after another. The name "a.b" stands for that
// key, and for "b" in the object "a". A list's items are joined by commas, as in Zeek's columns.
class JsonFields {
 public:
  struct Value {
    std::string_view text;
    uint64_t object = 0;  // The number of the object that `text` is from.
    std::string list;
    size_t commas = 0;
  };

  JsonFields() = default;
  JsonFields(const JsonFields&) = delete;
  JsonFields& operator=(const JsonFields&) = delete;

  // The result lives as long as this.
  Value& Add(const std::string& name);
  // Another name for `value`, unless it is taken. Returns the value that has the name.
  Value& AddSpelling(const std::string& name, Value& value);
  // An object under this key stands for the whole.
  void AddWrapper(const std::string& key) { names_[key].is_wrapper = true; }

  // Throws Error, with the cause alone, unless `text` is one object.
  void Read(std::string_view text);
  // Empty if the last object lacks it. It is valid until the next is read.
  std::string_view operator[](const Value* value) const {
    return value->object == objects_ ? value->text : std::string_view();
  }
  // Whether the last object had a key that is not among the names.
  bool has_other_keys() const { return has_other_keys_; }

 private:
  static constexpr size_t kNoItem = SIZE_MAX;

  struct Name {
    Value* value = nullptr;
    bool is_parent = false;
    bool is_wrapper = false;
    std::pair<const std::string, Name>* next = nullptr;  // The name that last came after it.
  };
  struct Place {
    std::string_view parent = {};
    size_t item = kNoItem;  // In the list around it.
    int wrappers = 0;
  };

  std::pair<const std::string, Name>* Find(simdjson::ondemand::field& field,
                                           std::string_view parent);
  void Gather(simdjson::ondemand::object object, const Place& place);
  void Take(simdjson::ondemand::value value, std::string_view path, const Name& name, Place place);
  void Keep(std::string_view text, size_t item, Value& value) const;

  simdjson::ondemand::parser parser_;
  std::string padded_;
  std::string path_;
  TextMap<Name> names_;
  Name* last_ = &names_[""];
  std::deque<Value> values_;
  uint64_t objects_ = 0;
  bool has_other_keys_ = false;
};

}  // namespace neuropulse
