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

// All remembered rows, trained on or not.
Examples Remembered(const Memory& memory);

// A sentence for each class of `old` that got clearly worse, and one if attacks as a whole alert
// less. `schema` also has the lesson's new classes.
std::vector<std::string> Objections(const Comparison& held_out, const Comparison& remembered,
                                    const ModelData& old, const Schema& schema);

// The recall that the guard holds class `id` of `model` to, whose remembered rows give `now`.
double BestRecall(const ModelData& model, size_t id, const ClassResult& now);

// The attack classes that alert clearly less under a new threshold.
std::vector<std::string> HiddenClasses(const Comparison& held_out, const Comparison& remembered,
                                       const Schema& schema);

// A sentence for each class that the model still gets wrong on most of the lesson's own rows.
std::vector<std::string> Shortfalls(const std::vector<ClassResult>& taught, const ModelData& model);

}  // namespace neuropulse
