#pragma once

#include <string>
#include <vector>

#include "base/shape.h"
#include "harness/worker/launch_trace.h"

// Requests to a worker that runs a student's host code. After OpenHost, nothing that it says is
// trusted.
namespace sgemm {

// A file to write, with its path within the scratch folder.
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

// What lies around the buffers that host code makes.
enum class Guarding {
  none,
  room,     // an overrun does no harm and costs no time, but goes unseen
  watched,  // new buffers hold zeros, and HostStep::audit finds overruns
};

// Comes with the descriptors of A, B and C.
struct OpenHost {
  int device = 0;
  Shape shape;
  // Launches after the first step are recorded and not run, and the last step returns the trace.
  bool traces = false;
  Guarding guarding = Guarding::watched;
  bool guard_pages = false;  // the device is a CPU, so its reads can be caught too
};

// The first three call its functions. The last is answered with any overrun of its buffers so far.
enum class HostStep { initialize, multiply, finalize, audit };

struct CallHost {
  HostStep step = HostStep::multiply;
  std::string function;  // for messages
};

// What the host code did in one step.
struct HostReport {
  int64_t launches = 0;
  std::vector<int64_t> local;   // of its largest launch
  std::string refusal;          // why the driver refused a launch, if it did
  bool bad_work_group = false;  // whether the work-group size was the reason
  LaunchTrace trace;
};

}  // namespace sgemm
