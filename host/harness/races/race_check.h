#pragma once

#include <map>

#include "harness/races/samples.h"
#include "harness/races/simulator.h"
#include "harness/trial/kernel_executor.h"
#include "harness/trial/reference_solver.h"

namespace sgemm {

struct RaceVerdict : Simulation {
  bool on_tile_multiple = false;  // so the findings are not caused by edge tiles
  bool spoils_values = false;     // C is right only if the work-groups run in a lucky order
};

// Looks for races, barrier divergence, overruns and uninitialised reads in a .cl file, for `run`,
// `tune` and `grade`. docs/checking.md has the method.
class RaceCheck {
 public:
  // The executor must outlive it. Outside a sandbox, what it finds is cached.
  explicit RaceCheck(KernelExecutor& executor, std::optional<Tolerance> tolerance = {},
                     double budget_seconds = kUsualOclgrindSeconds);

  // `status` is that of the real runs on the shape. All shapes share one budget. Throws
  // MachineError.
  RaceVerdict on(const Launch& launch, const Shape& whole, Status status);

  // The same with a budget of its own, and with a gap in place of a MachineError.
  RaceVerdict try_on(const Trial& trial, Status status);

 private:
  std::optional<Simulator::Job> job_for(const Launch& launch, const Samples& samples,
                                        const Shape& unpadded) const;
  std::optional<Shape> first_right(const Launch& launch, const Samples& samples, const Shape& shape,
                                   bool is_known_right);
  bool is_right(const Launch& launch, const Shape& sample);
  Simulation simulate(const Launch& launch, const Samples& samples, const Shape& sample);
  Simulation at_edges(const Launch& launch, const Samples& samples, const Shape& shape,
                      Status status);

  KernelExecutor& executor_;
  ReferenceSolver solver_;
  std::string conditions_;  // part of the cache key; empty if nothing is cached
  Simulator simulator_;
  // Both are by the trial's key.
  std::map<std::string, bool> passes_;
  std::map<std::string, Simulation> simulations_;
};

}  // namespace sgemm
