#pragma once

#include "study/result.h"
#include "subject/launch_rule.h"
#include "subject/subject.h"

namespace sgemm {

// For the tuned file. A launch that probes found holds for the winner's numbers alone, unless its
// rule has been learnt.
Manifest winners_manifest(const Subject& subject, const TuningResult& result,
                          const LaunchRule& rule);

}  // namespace sgemm
