#pragma once

#include <span>
#include <string>

#include "neuropulse/model.h"

namespace neuropulse {

// A paragraph with an entry for each, or nothing.
std::string LessonList(std::span<const Lesson> lessons);

}  // namespace neuropulse
