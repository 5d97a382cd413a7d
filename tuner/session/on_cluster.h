#pragma once

#include "harness/cluster/sharding.h"
#include "session/session.h"

namespace sgemm {

// With --shard: its part of the search, or of a stage of a tuning on Slurm. A stage has no result.
std::optional<TuningResult> tune_as_shard(TuneRequest request, Sharding& sharding,
                                          Progress& progress);

// With --slurm, or for `sgemm merge`. It needs no device.
TuningResult tune_by_shards(TuneRequest request, Sharding& sharding, Progress& progress);

}  // namespace sgemm
