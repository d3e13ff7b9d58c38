#include <algorithm>
#include <utility>

#include "base/fail.h"
#include "io/text.h"
#include "sources/logs/json_fields.h"
#include "sources/logs/line_parser.h"

namespace neuropulse {
namespace {

class JsonParser : public LineParser {
 public:
  explicit JsonParser(const Input& input) : messages_(MakeColumnParser(input)) {
    // A record is of the first of these whose telling field it has.
    for (const LogFormat* format : {&EveFormat(), &ZeekFormat(), &NfdumpJsonFormat(), &GcpFormat()})
      Bind(*format, input.label);
    for (const LogFormat& format : ZeekEventFormats()) Bind(format, input.label);
    // Logstash and Filebeat decode a line into the first, and Elasticsearch exports the second.
    for (const char* key : {"json", "_source"}) fields_.AddWrapper(key);
  }

  LogRow* Parse(std::string_view line) override {
    line = Trim(line);
    const std::string_view object = JsonOf(line);
    has_prefixes_ |= !object.empty() && object.size() < line.size();
    if (object.empty() && has_prefixes_) return nullptr;  // Syslog has other messages too.
    if (LogRow* row = Find(object.empty() ? line : object)) return row;

    // A shipper may have put the log's line into a record of its own.
    message_ = fields_[fields_[original_].empty() ? message_field_ : original_];
    if (!Trim(message_).empty()) {
      const std::string_view inner = JsonOf(message_);
      if (inner.empty()) return messages_->Parse(message_);
      if (LogRow* row = Find(inner)) return row;
    }
    RejectIfFlow();
    return nullptr;
  }

  std::string Complaint() const override {
    if (is_known_ || messages_->Complaint().empty()) return "";
    return "it has no record of Zeek's conn.log, nfdump or a cloud's flow log, and no Suricata "
           "event of the type 'flow' or 'netflow'";
  }

 private:
  using Values = std::vector<const JsonFields::Value*>;
  struct Binding {
    LogRow row;
    std::vector<Values> fields = {};  // Of each field's values, the first that is present counts.
  };

  void Bind(const LogFormat& format, const std::string& label) {
    Binding& binding = bindings_.emplace_back(Binding{{format, DecimalMark::kPoint}});
    for (size_t field = 0; field < format.fields.size(); ++field) {
      Values& values = binding.fields.emplace_back();
      for (const std::string_view name : FieldNames(format, field, label))
        AddName(std::string(name), format.zeek_path, values);
    }
    for (const auto& [field, name] : format.json_names)
      binding.fields[field].push_back(&fields_.Add(std::string(name)));
  }

  // Zeek may write underscores for dots. Its Kafka plugin and Filebeat put a row under its path.
  void AddName(const std::string& name, std::string_view zeek_path, Values& values) {
    JsonFields::Value& value = fields_.Add(name);
    values.push_back(&value);
    if (zeek_path.empty()) return;
    std::string underscored = name;
    std::ranges::replace(underscored, '.', '_');
    const std::string tag = std::string(zeek_path) + '.';
    const std::string module = zeek_path == "conn" ? "zeek.connection." : "zeek." + tag;
    for (const std::string& prefix : {std::string(), tag, module}) {
      for (const std::string& spelling : {prefix + name, prefix + underscored}) {
        // EVE has some of these names too.
        const JsonFields::Value& holder = fields_.AddSpelling(spelling, value);
        if (&holder != &value) values.push_back(&holder);
      }
    }
  }

  std::string_view First(const Values& values) const {
    for (const JsonFields::Value* value : values) {
      if (!fields_[value].empty()) return fields_[value];
    }
    return {};
  }

  LogRow* Find(std::string_view object) {
    fields_.Read(object);
    const std::string_view path = fields_[path_];
    // Corelight repeats the connections that are still open in a log of their own.
    if (path == "conn_long") return nullptr;
    for (auto& [row, fields] : bindings_) {
      const LogFormat& format = row.format();
      if (First(fields[format.required - 1]).empty()) continue;
      // Other programs use names such as `method` too, so an event must have its ends.
      const bool is_event = !format.zeek_path.empty() && &format != &ZeekFormat();
      const auto is_absent = [&](const Values& values) { return First(values).empty(); };
      if (is_event && (!format.Fits(path) ||
                       std::ranges::any_of(std::span(fields).first(format.required), is_absent)))
        continue;
      for (size_t field = 0; field < fields.size(); ++field) row.Set(field, First(fields[field]));
      is_known_ |= &format != &EveFormat();  // EVE may be all alerts.
      return &row;
    }
    return nullptr;
  }

  // A record without its telling field may be of another log, unless its other fields show a flow.
  void RejectIfFlow() const {
    const std::string_view path = fields_[path_];
    if (!path.empty() && path != "conn") return;
    for (const auto& [sign, lacking] : signs_) {
      if (!fields_[sign].empty()) Fail("it has no {}", lacking);
    }
    // Each of Zeek's other logs has fields of its own.
    if (!path.empty() || (!fields_[zeek_host_].empty() && !fields_.has_other_keys()))
      Fail("it has no conn_state");
  }

  JsonFields fields_;
  const JsonFields::Value* path_ = &fields_.Add("_path");
  const JsonFields::Value* message_field_ = &fields_.Add("message");
  const JsonFields::Value* original_ = &fields_.Add("event.original");
  const JsonFields::Value* zeek_host_ = &fields_.Add("id.orig_h");
  std::vector<std::pair<const JsonFields::Value*, std::string_view>> signs_ = {
      {&fields_.Add("orig_pkts"), "conn_state"},
      {&fields_.Add("missed_bytes"), "conn_state"},
      {&fields_.Add("flow.end"), "event_type"},
      {&fields_.Add("netflow.end"), "event_type"},
      {&fields_.Add("in_bytes"), "in_packets"},
      {&fields_.Add("jsonPayload.bytes_sent"), "jsonPayload.packets_sent"}};
  std::vector<Binding> bindings_;
  std::string message_;
  std::unique_ptr<LineParser> messages_;  // For those that are not JSON.
  bool has_prefixes_ = false;
  bool is_known_ = false;
};

}  // namespace

std::string_view JsonOf(std::string_view line) {
  line = Trim(line);
  if (line.starts_with('{')) return line;
  // A syslog prefix has a time and a name, and RFC 5424 allows a byte order mark after it. The end
  // of an object whose start was lost has keys instead, and a row of Zeek's has tabs.
  const size_t start = line.find("{\"");
  if (start == std::string_view::npos) return {};
  const std::string_view prefix = line.substr(0, start);
  const auto has = [&](std::string_view text) { return prefix.find(text) != std::string::npos; };
  const bool ends_well =
      prefix.ends_with(' ') || prefix.ends_with(':') || prefix.ends_with("\uFEFF");
  return ends_well && !has("\":") && !has("\t") ? line.substr(start) : std::string_view();
}

std::unique_ptr<LineParser> MakeJsonParser(const Input& input) {
  return std::make_unique<JsonParser>(input);
}

}  // namespace neuropulse
