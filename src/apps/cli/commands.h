// Each function adds one command, and what it does, to the program.
#pragma once

#include <CLI/App.hpp>

namespace neuropulse::cli {

void AddTrain(CLI::App& app);
void AddDetect(CLI::App& app);
void AddHunt(CLI::App& app);
void AddWatch(CLI::App& app);
void AddEval(CLI::App& app);
void AddLearn(CLI::App& app);
void AddCalibrate(CLI::App& app);
void AddFlows(CLI::App& app);
void AddInfo(CLI::App& app);
void AddBench(CLI::App& app);
void AddSimulate(CLI::App& app);

}  // namespace neuropulse::cli
