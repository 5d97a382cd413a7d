#pragma once

#include <functional>
#include <vector>

#include "harness/launch/bound_launch.h"
#include "harness/launch/geometry.h"
#include "harness/source/clues.h"
#include "harness/verify/mistake.h"

namespace sgemm {

struct Probe {
  // Runs a launch on a shape, and tells which cells it wrote. It may throw a KernelFault.
  std::function<Footprint(const Shape&, const BoundLaunch&)> run;
  // The classic mistake that explains what the latest run wrote, which was of this launch.
  std::function<MistakeKind(const Launch&)> recognise;
};

struct InferenceTask {
  // Entry points with roles and storage, likeliest first. `local` is set where the user gave it.
  std::vector<Launch> readings;
  Clues clues;
  Variables constants;
  std::vector<Shape> shapes;  // from probe_shapes
  DeviceInfo device;
  bool may_size_local_memory = true;  // the user gave no sizes for __local parameters
  // If any, these stand in for the sweep over all local sizes, and no easier shape is tried.
  std::vector<Pair> local_hints;
  bool may_fit_local = true;     // the local size is not the user's, so an exact grid may divide it
  bool has_command_line = true;  // a student has none, so messages then name no option
};

enum class Evidence {
  verified,  // right on a probe shape, but for a few cells at most
  covers,    // its groups tile C, though the result is wrong: the kernel has a bug
  guessed,   // the kernel crashed or wrote nothing, however it was launched
};

struct Inference {
  Launch launch;
  Evidence evidence = Evidence::guessed;
  Shape shape;  // on which it was verified
};

// Throws a KernelFault: `timeout` for a kernel that hangs, `refused` for one whose work-group is
// too large for the device, and `no_launch` if it writes C in a way that no launch completes, or
// the launch may be why its values are wrong.
Inference infer_launch(const InferenceTask& task, const Probe& probe);

}  // namespace sgemm
