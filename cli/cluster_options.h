#pragma once

#include "arguments.h"
#include "harness/cluster/sharding.h"

namespace sgemm {

// What `grade`, `tune` and `bench` take to spread their work over machines.
std::vector<Option> cluster_options();

// `merged` is from `sgemm merge`. Throws InputError.
Sharding read_sharding(const std::string& command, const Arguments& arguments,
                       const Shards* merged);

}  // namespace sgemm
