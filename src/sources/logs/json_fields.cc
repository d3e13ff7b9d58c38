#include "sources/logs/json_fields.h"

#include "base/fail.h"

namespace neuropulse {

namespace json = simdjson::ondemand;

JsonFields::Value& JsonFields::Add(const std::string& name) {
  Value* known = names_[name].value;
  return known != nullptr ? *known : AddSpelling(name, values_.emplace_back());
}

JsonFields::Value& JsonFields::AddSpelling(const std::string& name, Value& value) {
  if (names_[name].value == nullptr) names_[name].value = &value;
  for (size_t dot = name.find('.'); dot != std::string::npos; dot = name.find('.', dot + 1))
    names_[name.substr(0, dot)].is_parent = true;
  return *names_[name].value;
}

void JsonFields::Read(std::string_view text) {
  ++objects_;
  has_other_keys_ = false;
  padded_.assign(text).append(simdjson::SIMDJSON_PADDING, ' ');
  try {
    json::document document = parser_.iterate(padded_.data(), text.size(), padded_.size());
    Gather(document.get_object(), {});
    // A writer that was killed leaves half a line, which the next one continues.
    if (document.current_location().error() == simdjson::SUCCESS)
      Fail("it has more than one JSON value");
  } catch (const simdjson::simdjson_error&) {
    Fail("it is not a whole JSON object");
  }
}

// Records mostly have their keys in one order, and a guess takes less time than a hash.
std::pair<const std::string, JsonFields::Name>* JsonFields::Find(json::field& field,
                                                                 std::string_view parent) {
  if (last_->next != nullptr && last_->next->first.size() < simdjson::SIMDJSON_PADDING) {
    const std::string_view guess = last_->next->first;
    const size_t start = parent.empty() ? 0 : parent.size() + 1;
    if ((start == 0 ||
         (guess.size() > start && guess.starts_with(parent) && guess[start - 1] == '.')) &&
        field.key().unsafe_is_equal(guess.substr(start)))
      return last_->next;
  }
  const std::string_view key = field.unescaped_key();
  const auto found =
      names_.find(parent.empty() ? key : path_.assign(parent).append(".").append(key));
  return found == names_.end() ? nullptr : last_->next = &*found;
}

void JsonFields::Gather(json::object object, const Place& place) {
  for (json::field field : object) {
    auto* const found = Find(field, place.parent);
    has_other_keys_ |= found == nullptr;
    if (found == nullptr) continue;
    last_ = &found->second;
    Take(field.value(), found->first, found->second, place);
  }
}

// The names, and the limits on wrappers and lists, bound the depth of the calls.
void JsonFields::Take(json::value value, std::string_view path, const Name& name, Place place) {
  constexpr int kMostWrappers = 2;
  const json::json_type type = value.type();
  if (type == json::json_type::object) {
    place.parent = name.is_wrapper ? "" : path;
    if (name.is_wrapper ? ++place.wrappers <= kMostWrappers : name.is_parent)
      Gather(value.get_object(), place);
  } else if (type == json::json_type::array) {
    if (place.item != kNoItem) return;
    for (json::value item : value.get_array()) {
      place.item = place.item == kNoItem ? 0 : place.item + 1;
      Take(item, path, name, place);
    }
  } else if (name.value != nullptr && type != json::json_type::null) {
    // Values are taken as they are written, unless they have an escape.
    std::string_view text = Trim(value.raw_json_token());
    if (type == json::json_type::string) {
      text = text.find('\\') == std::string_view::npos ? text.substr(1, text.size() - 2)
                                                       : value.get_string().value();
    }
    Keep(text, place.item, *name.value);
  }
}

// An object of a list that lacks the name leaves an empty item, so that its lists stay in step.
void JsonFields::Keep(std::string_view text, size_t item, Value& value) const {
  if (item != kNoItem) {
    if (value.object != objects_ || item == 0) {
      value.list.clear();
      value.commas = 0;
    }
    for (; value.commas < item; ++value.commas) value.list += ',';
    for (size_t comma = 0; (comma = text.find(',')) != std::string_view::npos;) {
      value.list.append(text.substr(0, comma)).append("\\x2c");
      text.remove_prefix(comma + 1);
    }
    text = value.list.append(text);
  }
  value.text = text;
  value.object = objects_;
}

}  // namespace neuropulse
