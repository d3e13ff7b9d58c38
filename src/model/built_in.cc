#include "model/built_in.h"

// C++20 has no #embed, and a compiler takes minutes over an array of this size.
asm(".pushsection .rodata\n"
    ".balign 16\n"
    "kNeuroPulseModelStart:\n"
    ".incbin \"" NEUROPULSE_MODEL_FILE
    "\"\n"
    "kNeuroPulseModelEnd:\n"
    ".popsection\n");

extern "C" [[gnu::visibility("hidden")]] const char kNeuroPulseModelStart[];
extern "C" [[gnu::visibility("hidden")]] const char kNeuroPulseModelEnd[];

namespace neuropulse {

std::string_view BuiltInModelBytes() { return {kNeuroPulseModelStart, kNeuroPulseModelEnd}; }

}  // namespace neuropulse
