#pragma once

#include "study/result.h"
#include "target/launch_rule.h"
#include "target/target.h"

namespace sgemm {

// For the tuned file. A launch that probes found holds for the winner's numbers alone, unless its
// rule has been learnt.
Manifest winners_manifest(const TuningTarget& target, const TuningResult& result,
                          const LaunchRule& rule);

}  // namespace sgemm
