#pragma once

#include <cstddef>
#include <span>
#include <string>

namespace neuropulse {

// Throws Error if a class after the first `known` seems to be a word for benign, or a misspelling
// of a class before it. docs/learning.md has the rules.
void CheckNewClasses(std::span<const std::string> classes, size_t known);

}  // namespace neuropulse
