// What several commands share.
#pragma once

#include <CLI/CLI.hpp>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "io/output_file.h"
#include "neuropulse/address.h"
#include "neuropulse/detect.h"
#include "neuropulse/input.h"
#include "neuropulse/model.h"

namespace neuropulse::cli {

CLI::App& AddCommand(CLI::App& app, const std::string& name, const std::string& description,
                     const std::string& example);

void AddInputOptions(
    CLI::App& command, Input& input,
    const std::string& kinds = "A capture or a flow log; for a model of tables, CSV, TSV or ARFF");
void AddResultOption(CLI::App& command, std::string& path);
void AddLabelOptions(CLI::App& command, Input& input);
void AddModelOption(CLI::App& command, std::string& path,
                    const std::string& usual = "the built-in model of traffic");
Model LoadModel(const std::string& path);
void SaveModel(const Model& model, OutputFile& file);
CLI::Option* AddStateOption(CLI::App& command, std::string& folder, const std::string& help);
CLI::Option* AddHomeOption(CLI::App& command, std::vector<Subnet>& home);
CLI::Option* AddNamesOption(CLI::App& command, std::string& folder);
void AddMemoryOption(CLI::App& command, std::string& size);
void AddThreadsOption(CLI::App& command, size_t& threads);
void AddEngineOption(CLI::App& command, EngineKind& engine);
void AddEnergyOptions(CLI::App& command, EnergyOptions& energy);
void AddSeedOption(CLI::App& command, uint64_t& seed);
void AddNewModelOption(CLI::App& command, std::string& path);
void AddBudgetOption(CLI::App& command, std::optional<double>& budget, const std::string& usual);
void AddJsonFlag(CLI::App& command, bool& json);

void Warn(const std::string& message);

// Writes results to standard output. Throws Error if that fails.
void Print(std::string_view text);

// Prints the report of a command that writes a model to `output`, which may be standard output too.
void PrintBeside(const OutputFile& output, std::string_view text);

}  // namespace neuropulse::cli
