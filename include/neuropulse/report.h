// Results as text for people and as JSON. All of it is safe to print on a terminal.
#pragma once

#include <cstdint>
#include <string>

#include "neuropulse/detect.h"
#include "neuropulse/flows.h"
#include "neuropulse/input.h"
#include "neuropulse/learn.h"
#include "neuropulse/model.h"
#include "neuropulse/output.h"
#include "neuropulse/train.h"

namespace neuropulse {

std::string ToText(const InputSummary& summary);
std::string ToText(const Round& round);
std::string ToText(const TrainingSummary& summary);
std::string ToText(const ModelInfo& info);
std::string ToText(const Evaluation& evaluation);
std::string ToText(const Benchmark& benchmark);
std::string ToText(const Calibration& calibration, double budget);
std::string ToText(const LessonReport& report);
std::string ToText(const CalibrationReport& report);

// One line, with the names and values of Zeek's conn.log.
std::string ToJson(const Flow& flow);
std::string ToJson(const ModelInfo& info);
std::string ToJson(const Evaluation& evaluation);
std::string ToJson(const Benchmark& benchmark);
std::string ToJson(const LessonReport& report);
std::string ToJson(const CalibrationReport& report);

enum class DetectFormat : uint8_t { kText, kCsv, kCsvWithReasons };

// Runs Detect, and writes and commits a summary, or a line for each record.
void WriteDetections(const Model& model, const Input& input, DetectFormat format, OutputFile& file,
                     const RunOptions& options = {});

}  // namespace neuropulse
