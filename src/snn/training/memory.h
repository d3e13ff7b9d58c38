// Keeps the model's memory a faithful sample of all its rows, within its room.
#pragma once

#include "base/random.h"
#include "base/thread_pool.h"
#include "snn/model/model_data.h"

namespace neuropulse {

// Adds rows that the model was trained on.
void AddToReplay(const Examples& trained, Random& random, ModelData& model);

// Drops the remembered records that equal one of `rows` and have another class, unless that leaves
// no benign one to replay.
void ForgetContradicted(const Examples& rows, Memory& memory);

// Whether `benign` and a part of the memory seem to come from the same rows.
bool Repeats(const Examples& benign, const Examples& remembered);

// Adds rows that it was not trained on, and fits the alert rule to all held-out benign rows. So it
// comes after every other change to the model.
void AddToHeldOut(const Examples& unseen, Random& random, ThreadPool& pool, ModelData& model);

}  // namespace neuropulse
