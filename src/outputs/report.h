// Results as text for people and as JSON. All of it is safe to print on a terminal.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/output_file.h"
#include "neuropulse/detect.h"
#include "neuropulse/flows.h"
#include "neuropulse/incidents.h"
#include "neuropulse/input.h"
#include "neuropulse/learn.h"
#include "neuropulse/model.h"
#include "neuropulse/relations.h"

namespace neuropulse {

std::string ToText(const InputSummary& summary);
std::string ToText(const Round& round);
std::string ToText(const TrainingSummary& summary);
std::string ToText(const ModelInfo& info);
std::string ToText(const Evaluation& evaluation, const EnergyOptions& energy = {});
std::string ToText(const Benchmark& benchmark, const EnergyOptions& energy = {});
std::string ThresholdText(const ModelInfo& info);
std::string ToText(const LessonReport& report);
std::string ToText(const CalibrationReport& report);
std::string ToText(const Findings& findings);
std::string ToText(const HuntSummary& summary, std::span<const Relation> relations);

// One line, with the names and values of Zeek's conn.log.
std::string ToJson(const Flow& flow);
// Likewise of its dns.log, ssl.log, http.log or dhcp.log, which `_path` names.
std::string ToJson(const Flow& flow, const Event& event);
std::string ToJson(const Relation& relation);  // One line.
std::string ToJson(const ModelInfo& info);
std::string ToJson(const Evaluation& evaluation, const EnergyOptions& energy = {});
std::string ToJson(const Benchmark& benchmark, const EnergyOptions& energy = {});
std::string ToJson(const LessonReport& report);
std::string ToJson(const CalibrationReport& report);

// One line, an `alert` event of Suricata's EVE.
std::string ToEve(const Incident& incident);

// Pages that need no other file. `files` name the input.
std::string ToHtml(const Findings& findings, const std::vector<std::string>& files);
std::string ToHtml(const Evaluation& evaluation, const std::vector<std::string>& files,
                   const EnergyOptions& energy = {});

// The CSV of flows with their verdicts, one line at a time.
class FlowCsv {
 public:
  explicit FlowCsv(const Model& model);

  // The header at the first call, and then nothing.
  std::string_view Header();
  std::string Line(const Flow& flow, const Verdict& verdict);

 private:
  std::vector<std::string> classes_;
  size_t rows_ = 0;
  bool has_header_ = false;
};

// Writes and commits, as CSV, the record that a model of traffic gets for each flow update.
void WriteFeatures(const Input& input, OutputFile& file, const ProgressCallback& progress = {});

struct RelationFeatureOptions {
  std::vector<Subnet> home = {};
  std::string names = {};  // A folder of lists, in place of what the model knows of names.
  ProgressCallback progress = {};
};

// The same for relations: a record each time that one is due for a verdict, and one at the end.
void WriteRelationFeatures(const Model& model, const Input& input,
                           const RelationFeatureOptions& options, OutputFile& file);

enum class DetectFormat : uint8_t { kText, kCsv, kCsvWithReasons };

// Runs Detect on tables, and writes and commits a summary, or a line for each record.
void WriteDetections(const Model& model, const Input& input, DetectFormat format, OutputFile& file,
                     const RunOptions& options = {});

}  // namespace neuropulse
