#include "api/built_in.h"

// C++20 has no #embed, and a compiler takes minutes over an array of this size.
asm(".pushsection .rodata\n"
    ".balign 16\n"
    "neuropulse_model_start:\n"
    ".incbin \"" NEUROPULSE_MODEL_FILE
    "\"\n"
    "neuropulse_model_end:\n"
    ".popsection\n");

extern "C" [[gnu::visibility("hidden")]] const char neuropulse_model_start[];
extern "C" [[gnu::visibility("hidden")]] const char neuropulse_model_end[];

namespace neuropulse {

std::string_view BuiltInModelBytes() { return {neuropulse_model_start, neuropulse_model_end}; }

}  // namespace neuropulse
