#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/manifest/manifest.h"
#include "harness/input/npy.h"
#include "harness/launch/geometry.h"
#include "harness/launch/launch.h"
#include "harness/source/constants.h"
#include "harness/source/defines.h"
#include "harness/source/source.h"
#include "harness/timing/series.h"
#include "harness/verify/data.h"
#include "harness/worker/protocol.h"
#include "harness/worker/sandbox.h"

namespace sgemm {

// Stored verdicts are keyed by it. Raise it with any change that could alter one.
constexpr int kCheckerVersion = 7;

// A kernel with its parameters, or a library.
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
  bool runs_on_host() const {
    return engine == Engine::openblas || engine == Engine::mkl || engine == Engine::blis;
  }
  // The baseline and the peers: other people's code, which is there to be compared with.
  bool is_third_party() const {
    return engine != Engine::file && engine != Engine::trace && !is_library();
  }
};

// The problem and its data.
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

// One kernel on one problem.
struct Trial {
  std::shared_ptr<const Candidate> candidate;
  Workload workload;
  Launch launch;  // for a .cl file

  Trial with(const Shape& shape, DataKind data) const {
    return {candidate, workload.with(shape, data), launch};
  }

  // A digest of all its content, but for inputs that come from files.
  std::string key() const;
};

// A digest of its manifest and its lines, with their places, which messages quote.
std::string source_key(const Candidate& candidate);

// For inputs that no kernel can foresee.
uint64_t secret_seed();

// To under two units. It keeps the remainders, so that a ragged size stays ragged and a multiple a
// multiple.
Shape shrink(const Shape& shape, int64_t unit);

// Where and how trials are run.
struct Settings {
  std::filesystem::path worker_program;
  DeviceInfo device;
  std::optional<double> timeout_seconds;  // for each build and each launch
  double budget_seconds = 1.5;            // for timing each kernel
  int64_t calls = 0;                      // to time of each kernel, in place of that
  bool flush_caches = false;
  std::optional<TransferMode> end_to_end;  // the times then take in the transfers
  bool guard_pages = true;         // on a CPU device; without them it gets red zones, as a GPU does
  std::optional<Sandbox> sandbox;  // for untrusted code
  bool checks_races = true;        // of users' files, in a Comparison
  size_t executors = 1;            // that share the device's memory
};

}  // namespace sgemm
