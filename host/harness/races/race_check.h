#pragma once

#include <functional>
#include <map>

#include "harness/races/samples.h"
#include "harness/races/simulator.h"

namespace sgemm {

struct RaceVerdict : Simulation {
  bool on_tile_multiple = false;  // so its findings are no matter of edges
  bool spoils_values =
      false;  // the shape's C is right only if the work-groups run in a lucky order
};

// Looks for races, barrier divergence, overruns and uninitialised reads in a .cl file, for `run`,
// `tune` and `grade`. docs/checking.md has the method.
class RaceCheck {
 public:
  // Whether a real run of the launch passes on a small shape.
  using IsRight = std::function<bool(const Launch&, const Shape&)>;

  // The kernel must outlive it. Outside a sandbox, what it finds is cached.
  RaceCheck(const Candidate& kernel, const Settings& settings, Variables constants,
            IsRight is_right, double budget_seconds = kUsualOclgrindSeconds);

  // `status` is that of the real runs on the shape. Throws MachineError.
  RaceVerdict on(const Launch& launch, const Shape& whole, Status status);

  // Until then, all shapes share one budget.
  void renew_budget() { simulator_.renew_budget(); }

 private:
  std::optional<Simulator::Job> job_for(const Launch& launch, const Samples& samples,
                                        const Shape& sample) const;
  std::optional<Shape> first_right(const Launch& launch, const Samples& samples, const Shape& shape,
                                   bool is_known_right);
  bool is_right(const Launch& launch, const Shape& sample);
  Simulation simulate(const Launch& launch, const Samples& samples, const Shape& sample);
  Simulation at_edges(const Launch& launch, const Samples& samples, const Shape& shape,
                      Status status);

  const Candidate& kernel_;
  std::string text_;
  Variables constants_;
  IsRight is_right_;
  std::string cache_key_;  // none if nothing is cached
  Simulator simulator_;
  std::map<std::string, bool> passes_;
  std::map<std::string, Simulation> simulations_;
};

}  // namespace sgemm
