#pragma once

#include "harness/trial/outcome.h"
#include "harness/worker/plain_json.h"

namespace sgemm {

SGEMM_JSON_FIELDS(Hazards, race, overrun)
SGEMM_JSON_FIELDS(LaunchUsed, manifest, options, local, global, entry)

// It has "status" and "cause", and those other fields that do not have their defaults.
void to_json(Json& json, const Outcome& outcome);
void from_json(const Json& json, Outcome& outcome);

}  // namespace sgemm
