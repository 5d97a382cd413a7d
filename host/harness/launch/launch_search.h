#pragma once

#include <optional>
#include <vector>

#include "harness/launch/inference.h"

namespace sgemm {

// By rows and by columns. They come first, and most kernels are right under one of them.
constexpr size_t kUsualReadings = 2;

// Probes launches on one shape, within a budget of processor time and of crashes.
class LaunchSearch {
 public:
  LaunchSearch(const InferenceTask& task, const Shape& shape, const Probe& probe)
      : task_(task), shape_(shape), probe_(probe) {}

  struct Cover {
    Launch launch;
    bool is_confirmed = false;  // something shows that the kernel is meant for this local size
  };

  // Each gives a launch under which the reading is right.
  std::optional<Launch> try_likely_sizes(const Launch& reading);
  std::optional<Launch> try_size_of(const Launch& reading, const Launch& known);
  std::optional<Launch> try_whole_grids(const Launch& reading);
  std::optional<Launch> try_all_sizes(const Launch& reading);

  // For a kernel that was right under none: a launch of a usual reading that shows a classic
  // mistake.
  std::optional<Launch> any_with_mistake();
  // The same for a launch of its likeliest reading that writes all of C.
  std::optional<Cover> any_that_covers();
  MistakeKind mistake_under(const Launch& launch);
  // A kernel with no local memory that does not test its edges, or cannot, is meant for an exact
  // grid, and gets one. Any other keeps the launch.
  Launch exact_if_unguarded(const Launch& launch);
  // Throws a `refused` KernelFault if the likeliest work-group is past the device's limit.
  void refuse_if_group_is_too_large() const;
  bool out_of_time() const;
  bool has_written() const { return wrote_; }

  void renew_budget();
  const Shape& shape() const { return shape_; }

 private:
  // A local size at which one group of a usual reading fills a rectangle of C.
  struct Tiling {
    const Launch* reading;
    Pair local;
    bool is_confirmed;
  };

  static Launch with(Launch launch, const Pair& local, std::vector<std::string> global);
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
  void note_tiling(const Launch& reading, const Pair& local, const Footprint& alone);
  std::vector<Tiling> likeliest_tilings(const Launch& reading) const;
  std::vector<Launch> repeated_over_c(const Tiling& tiling);
  MistakeKind mistake_in(const Footprint& all, const Launch& launch) const;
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
  Survey single_items_;                 // of the latest reading
  std::vector<Tiling> tilings_;
};

}  // namespace sgemm
