#pragma once

#include <map>
#include <set>

#include "harness/trial/kernel_executor.h"

// A file with several kernels that multiply has a row for each, unless its entry is named.

namespace sgemm {

class EntryRows {
 public:
  explicit EntryRows(std::vector<Candidate> candidates);

  // The candidates for one workload. Such a file keeps its own name for the kernel that its Planner
  // chooses, and the others follow it as "file.cl:entry".
  std::vector<Candidate> on(const Workload& workload, const Settings& settings, Progress& progress);

  // The names that those others may have.
  std::set<std::string> extra_names() const;

 private:
  std::vector<Candidate> candidates_;
  std::map<size_t, std::vector<std::string>> entries_;  // of such files, by their place
  std::map<size_t, KernelExecutor> choosers_;           // which remember what they have inferred
};

}  // namespace sgemm
