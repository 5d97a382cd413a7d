#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "engine/manifest/manifest.h"
#include "harness/input/npy.h"
#include "harness/launch/geometry.h"
#include "harness/source/constants.h"
#include "harness/source/defines.h"
#include "harness/source/source.h"
#include "harness/timing/series.h"
#include "harness/verify/data.h"
#include "harness/worker/protocol.h"
#include "harness/worker/sandbox.h"

namespace sgemm {

// Stored verdicts are keyed by it. Raise it with any change that could alter one.
constexpr int kCheckerVersion = 3;

// A row of the table: a kernel with its parameters and launch, or a library.
struct Candidate {
  std::string name;
  Engine engine = Engine::file;
  bool built_in = true;
  Source source;
  Manifest manifest;
  Defines defines;
  std::vector<Pair> local_hints;  // see InferenceTask
  bool optimised = true;
  LaunchTrace trace;              // for Engine::trace
  bool local_is_nominal = false;  // sgemm chose the manifest's, so an exact grid may divide it

  bool is_library() const {
    return engine == Engine::fast || engine == Engine::split || engine == Engine::automatic;
  }
  // The baseline and the peers: other people's code, which is there to be compared with.
  bool is_third_party() const {
    return engine != Engine::file && engine != Engine::trace && !is_library();
  }
};

// What every candidate is tried on. A trial is one Candidate on one Workload.
struct Workload {
  Shape shape;
  DataKind data = DataKind::uniform;
  uint64_t seed = 1;
  Storage transposed{};  // A or B is stored by columns; the data and the shape are the product's
  std::optional<NpyFile> a_file;  // in place of generated data
  std::optional<NpyFile> b_file;

  // Generated data of another kind, or on another shape.
  Workload with(const Shape& other, DataKind kind) const { return {other, kind, seed, transposed}; }
};

struct Transfers {
  double upload_ms = 0;
  double download_ms = 0;
};

// What one of several devices did of a product.
struct DeviceShare {
  int device = 0;
  int64_t rows = 0;
  int64_t panels = 0;
  double ms = 0;  // with its transfers
};

struct Outcome {
  std::string kernel;
  Shape shape;
  Status status = Status::ok;
  std::string message;
  std::string launch;                   // how it was run
  std::string tuning;                   // where its parameters came from, if from a stored tuning
  std::optional<BoundLaunch> geometry;  // for a .cl file
  std::vector<std::string> notes;       // what a reader should know of its figures
  std::string output;                   // the start of what the kernel printed
  std::optional<Timing> timing;         // only for a kernel that is ok
  std::optional<double> error;
  Route route;  // of `split` or `auto`, on the data that was timed
  std::optional<Transfers> transfers;
  std::vector<DeviceShare> shares;  // if it went through in panels
  std::vector<float> first_expected;
  std::vector<float> first_actual;

  std::optional<double> gflops() const {
    return timing ? std::optional(shape.flops() / timing->median_ms / 1e6) : std::nullopt;
  }

  std::optional<double> gflops_of(const DeviceShare& share) const {
    return share.rows > 0 ? std::optional(Shape{share.rows, shape.n, shape.k, shape.batch}.flops() /
                                          share.ms / 1e6)
                          : std::nullopt;
  }
};

// Where and how trials are run.
struct Settings {
  std::filesystem::path worker_program;
  DeviceInfo device;
  std::optional<double> timeout_seconds;  // for each build and each launch
  double budget_seconds = 1.5;            // for timing each row
  int64_t calls = 0;                      // to time of each row, in place of that
  bool flush_caches = false;
  std::optional<TransferMode> end_to_end;  // the times then take in the transfers
  bool guard_pages = true;         // on a CPU device; without them it gets red zones, as a GPU does
  std::optional<Sandbox> sandbox;  // for untrusted code
  bool checks_races = true;        // of users' files, in a Comparison
};

}  // namespace sgemm
