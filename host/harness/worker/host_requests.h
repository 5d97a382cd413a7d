#pragma once

#include <string>
#include <vector>

#include "base/shape.h"
#include "harness/worker/launch_trace.h"

// Requests to a worker that runs a student's host code. After OpenHost, nothing that it says is
// trusted.
namespace sgemm {

// By its path within the scratch folder.
struct SandboxFile {
  std::string path;
  std::string text;

  bool operator==(const SandboxFile&) const = default;
};

// Leaves a shared object in the scratch folder, for this worker and later ones.
struct CompileHost {
  std::vector<SandboxFile> units;  // .c or .cpp
  std::vector<SandboxFile> other_files;
};

// The floats before and after each matrix, which host code must leave alone.
constexpr int64_t kHostMarginFloats = 1 << 16;

// Comes with the descriptors of A, B and C.
struct OpenHost {
  int device = 0;
  Shape shape;
  bool traces =
      false;  // no launch after the first step is made, and the last step gives their trace
};

enum class HostStep { initialize, multiply, finalize };

struct CallHost {
  HostStep step = HostStep::multiply;
  std::string function;  // for messages
};

// Of one step.
struct HostReport {
  int64_t launches = 0;
  std::vector<int64_t> local;   // of its largest launch
  std::string refusal;          // of a launch, by the driver
  bool bad_work_group = false;  // was the reason for that
  LaunchTrace trace;
};

}  // namespace sgemm
