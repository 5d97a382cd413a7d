#pragma once

#include <optional>
#include <set>
#include <vector>

#include "harness/cluster/shard.h"
#include "intake/rubric/rubric.h"

namespace sgemm::grader {

// How a class is to be graded.
struct Assignment {
  Rubric rubric;                    // fitted to the devices
  std::vector<DeviceInfo> devices;  // all alike
  bool has_oclgrind = false;
  Confinement confinement;
  int jobs = 1;                    // for each device
  std::vector<std::string> again;  // the ids whose records do not count
  std::optional<Shard> shard;
  // If shards have done the work, nothing is run, and these are the keys of their new records.
  std::optional<std::set<std::string>> gathered;
};

// Fills in the devices, fits the rubric to them, and takes the jobs that were asked for, or else
// those that the memory holds. Throws InputError if a shape is too large.
void fit_to_devices(Assignment& assignment, std::vector<DeviceInfo> devices, bool quick,
                    std::optional<int> jobs);

}  // namespace sgemm::grader
