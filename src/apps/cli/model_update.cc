#include "apps/cli/model_update.h"

#include <algorithm>

#include "apps/cli/options.h"
#include "base/fail.h"
#include "neuropulse/flows.h"

namespace neuropulse::cli {
namespace {

void Say(const std::string& text) { fmt::print(stderr, "neuropulse: {}\n", Printable(text)); }

const char* KindOf(const Model& model) { return model.is_traffic() ? "traffic" : "tables"; }

}  // namespace

ModelUpdate::ModelUpdate(const std::string& model, const std::string& output, const Input& input)
    : name_(output),
      output_(output, input.files),
      replaced_(LockAndLoadOutput()),
      start_(model.empty() && replaced_ ? *replaced_ : LoadModel(model)) {
  if (!replaced_) return;
  if (replaced_->is_traffic() != start_.is_traffic()) {
    Fail("{} is a model of {}, and this would put one of {} in its place; choose another output",
         name_, KindOf(*replaced_), KindOf(start_));
  }
  if (!model.empty()) return;
  if (!start_.is_traffic() && IsTraffic(input.files.front())) {
    Fail(
        "{} is a model of tables, and {} is traffic; choose another output or, to read the log as "
        "a table, name the model with -m",
        name_, input.files.front());
  }
  Say(fmt::format("going on from {}, a model of {}", name_, KindOf(start_)));
}

std::optional<Model> ModelUpdate::LockAndLoadOutput() {
  output_.Lock([&] { Say("waiting for another run that writes " + name_); });
  if (!output_.ReplacesContent()) return std::nullopt;
  try {
    return Model::Load(name_);
  } catch (const Error& error) {
    Fail("{}. It is not overwritten: remove it, or choose another output", error.what());
  }
}

void ModelUpdate::Save(const Model& model) {
  const std::vector<Lesson> kept = model.Info().lessons;
  const std::vector<Lesson> earlier = replaced_ ? replaced_->Info().lessons : std::vector<Lesson>();
  for (const Lesson& lesson : earlier) {
    // A long history no longer lists its oldest lessons.
    const bool is_unlisted = !kept.empty() && lesson.number < kept.front().number;
    if (is_unlisted || std::ranges::count(kept, lesson) > 0) continue;
    Fail(
        "nothing was written, because {0} would lose its lesson {1}. Leave out -m to go on from "
        "{0}, or remove that file, or choose another output",
        name_, lesson.number);
  }
  SaveModel(model, output_);
}

}  // namespace neuropulse::cli
