#pragma once

#include <optional>
#include <vector>

#include "harness/launch/inference.h"

namespace sgemm {

// Probes launches on one shape, within a budget of processor time and of crashes.
class LaunchSearch {
 public:
  LaunchSearch(const InferenceTask& task, const Shape& shape, const Probe& probe)
      : task_(task), shape_(shape), probe_(probe) {}

  // Each gives a launch under which the reading is right.
  std::optional<Launch> try_likely_sizes(const Launch& reading);
  std::optional<Launch> try_all_sizes(const Launch& reading);

  // For a kernel that was right under none: a launch of its likeliest reading that writes all of C.
  std::optional<Launch> any_that_covers();
  // A kernel with no edge tests and no local memory is meant for an exact grid, and gets one. Any
  // other keeps the launch.
  Launch exact_if_unguarded(const Launch& launch);
  // Throws a `refused` KernelFault if the likeliest work-group is past the device's limit.
  void refuse_if_group_is_too_large() const;
  bool out_of_time() const;
  bool has_written() const { return wrote_; }

 private:
  bool exhausted() const;
  Footprint footprint(const Launch& launch, const Shape& shape);
  Footprint groups(const Launch& reading, const Pair& local, const Pair& count);
  Survey survey(const Launch& reading, const Pair& local);
  Pair reach(const Launch& reading, const Pair& local, const Footprint& alone);
  std::optional<Pair> fixed_local(const Launch& reading) const;
  bool is_degenerate(const Launch& reading, const Pair& local) const;
  std::vector<Pair> likely_sizes(const Launch& reading);
  std::optional<Launch> try_sizes(const Launch& reading, const std::vector<Pair>& sizes);
  std::optional<Launch> try_grids(const Launch& reading, const Pair& local, const Pair& extents);
  std::vector<Launch> over_all_of_c(const Launch& reading, const Pair& local, const Pair& extents);
  bool covers(const Footprint& all) const;
  bool is_right(const Launch& launch);
  bool works_past_edges(const Launch& single_items);
  Launch tighten_local_memory(const Launch& launch, const Pair& tile);

  const InferenceTask& task_;
  Shape shape_;
  const Probe& probe_;
  double seconds_ = 0;
  int crashes_ = 0;
  int hangs_ = 0;
  bool wrote_ = false;
  std::optional<Pair> likeliest_size_;  // of the likeliest reading
  std::vector<Pair> tiling_sizes_;      // at which one group of that reading fills a rectangle
};

}  // namespace sgemm
