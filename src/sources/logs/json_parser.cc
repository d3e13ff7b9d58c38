#include <simdjson.h>

#include <array>
#include <utility>

#include "base/fail.h"
#include "io/text.h"
#include "sources/logs/line_parser.h"

namespace neuropulse {
namespace {

namespace json = simdjson::ondemand;

class JsonParser : public LineParser {
 public:
  explicit JsonParser(const std::string& label) {
    for (LogRow& row : rows_) {
      for (size_t field = 0; field < row.format().fields.size(); ++field) {
        for (const std::string_view name : FieldNames(row.format(), field, label)) {
          places_[std::string(name)].emplace_back(&row, field);
          if (const size_t dot = name.find('.'); dot != std::string_view::npos)
            places_[std::string(name.substr(0, dot))];
        }
      }
    }
  }

  LogRow* Parse(std::string_view line) override {
    for (LogRow& row : rows_) row.Clear();
    line = Trim(line);
    padded_.assign(line).append(simdjson::SIMDJSON_PADDING, ' ');
    try {
      json::document document = parser_.iterate(padded_.data(), line.size(), padded_.size());
      Gather(document.get_object(), "");
      // A writer that was killed leaves half a line, which the next one continues.
      if (document.current_location().error() == simdjson::SUCCESS)
        Fail("it has more than one JSON value");
    } catch (const simdjson::simdjson_error&) {
      Fail("it is not a whole JSON object");
    }
    for (LogRow& row : rows_) {
      if (row.Has(row.format().required - 1)) return &row;
    }
    return nullptr;
  }

  std::string Complaint() const override {
    return "it has no record of Zeek's conn.log, and no Suricata event of the type 'flow'";
  }

 private:
  // Values are taken as they are written, unless they have an escape.
  void Gather(json::object object, std::string_view parent) {
    for (json::field field : object) {
      const std::string_view key = field.unescaped_key();
      const auto found =
          places_.find(parent.empty() ? key : name_.assign(parent).append(".").append(key));
      if (found == places_.end()) continue;
      json::value value = field.value();
      if (value.type() == json::json_type::object && parent.empty()) {
        Gather(value.get_object(), key);
        continue;
      }
      std::string_view text = Trim(value.raw_json_token());
      if (text.size() >= 2 && text.front() == '"') {
        text = text.find('\\') == std::string_view::npos ? text.substr(1, text.size() - 2)
                                                         : value.get_string().value();
      }
      for (const auto& [row, index] : found->second) row->Set(index, text == "null" ? "" : text);
    }
  }

  json::parser parser_;
  std::string padded_;
  std::string name_;
  // The last required field of each is one that only its records have.
  std::array<LogRow, 2> rows_ = {
      {{EveFormat(), DecimalMark::kPoint}, {ZeekFormat(), DecimalMark::kPoint}}};
  TextMap<std::vector<std::pair<LogRow*, size_t>>> places_;  // With each object that holds a field.
};

}  // namespace

std::unique_ptr<LineParser> MakeJsonParser(const Input& input) {
  return std::make_unique<JsonParser>(input.label);
}

}  // namespace neuropulse
