#pragma once

#include <vector>

#include "arguments.h"
#include "harness/compare/tuned_comparison.h"
#include "harness/panels/multi_device_executor.h"
#include "harness/trial/candidates.h"
#include "report/results.h"

// What `run` and `bench` share: their options, and the steps before and after the work.

namespace sgemm {

// The shared options, followed by `own`.
std::vector<Option> comparing_options(const std::vector<Option>& own);

KernelChoice read_kernel_choice(const Arguments& arguments);

// The data, seed and transposes, with no shape yet.
Workload read_workload(const Arguments& arguments);

// Results with no shapes and no device yet. Throws InputError for all that shows without one.
Results read_conditions(const Arguments& arguments, const Workload& workload);

// Throws InputError if --csv or --save-c names a file that the command reads, or both name one.
void require_separate_outputs(const Arguments& arguments, const std::vector<Candidate>& candidates);

// Compares on the devices that the options name: whole products on one, or else in panels.
class Comparer {
 public:
  // Tells the results of the devices, and of the rows that the others are compared with. With
  // `spreads_large`, a shape that is past the device's limits goes in panels, and is no InputError.
  Comparer(const Arguments& arguments, std::vector<Candidate> candidates,
           const std::vector<Workload>& workloads, bool spreads_large, Results& results,
           Progress& progress);

  std::vector<Outcome> run(const Workload& workload, const Comparison::ResultSink& sink = nullptr);

 private:
  std::vector<Candidate> candidates_;
  Progress& progress_;
  Settings settings_;
  DeviceGroup spread_;
  std::optional<TunedComparison> whole_;
};

// Writes the CSV file, if one was asked for.
void save_results(const Arguments& arguments, const Results& results);

}  // namespace sgemm
