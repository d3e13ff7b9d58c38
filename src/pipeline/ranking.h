#pragma once

#include "neuropulse/relations.h"
#include "pipeline/pipeline.h"

namespace neuropulse {

// Judges the relations of all the pipeline's sensors, and gives them to `sink` as Hunt() does. Of
// the options, it uses `host` and `top`.
HuntSummary RankRelations(Pipeline& pipeline, const HuntOptions& options, const RelationSink& sink);

}  // namespace neuropulse
