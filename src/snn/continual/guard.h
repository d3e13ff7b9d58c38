// Compares a model before and after a lesson, and objects to harm.
#pragma once

#include <string>
#include <vector>

#include "base/thread_pool.h"
#include "neuropulse/learn.h"
#include "snn/model/model_data.h"

namespace neuropulse {

// How a model does on the rows of one class. Rows count for those that they stand for.
struct ClassResult {
  double rows = 0;
  double alerts = 0;
  std::vector<double> verdicts;       // Rows, by most probable class.
  std::vector<double> probabilities;  // Summed over the rows, for each class.
};

// One result for each class of the model, which may choose only among the first `known`.
std::vector<ClassResult> Examine(const ModelData& model, size_t known, const Examples& examples,
                                 ThreadPool& pool);

struct Comparison {
  std::vector<ClassResult> before;
  std::vector<ClassResult> after;
};

// For the classes that have rows.
std::vector<ClassChange> Changes(const Comparison& comparison, const Schema& schema);

// The remembered rows, trained on or not, of the classes that have too few held out to be judged.
Examples StandIns(const Memory& memory, size_t classes);

// A sentence for each class that got clearly worse, on its stand-ins if it has any, and one if
// attacks as a whole alert less. Classes from `known` on are new.
std::vector<std::string> Objections(const Comparison& held_out, const Comparison& stand_ins,
                                    const Schema& schema, size_t known);

// A sentence for each class that the model still gets wrong on most of the lesson's own rows.
std::vector<std::string> Shortfalls(const std::vector<ClassResult>& taught, const ModelData& model);

// Whether `lost` of `rows` is more than the share `limit`, by more than chance.
bool IsClearlyOver(double lost, double rows, double limit);

}  // namespace neuropulse
