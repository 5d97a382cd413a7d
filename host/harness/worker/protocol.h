#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "base/arithmetic.h"
#include "base/device_info.h"
#include "base/route.h"
#include "base/status.h"
#include "harness/launch/bound_launch.h"
#include "harness/timing/series.h"
#include "harness/worker/host_requests.h"
#include "harness/worker/sandbox.h"
#include "harness/worker/transfer_mode.h"

// What the parent asks of a worker, and what it answers. Matrices travel in shared memory.

namespace sgemm {

enum class Engine { file, fast, clblast, openblas, cublas, split, trace, automatic, mkl, blis };

// The end of a matrix that touches an inaccessible page.
enum class GuardedEnd { start, end };

constexpr int64_t kRedZoneBytes = kMebibyte;

// The first request: loads the drivers, and lists the devices.
struct Start {
  bool for_probing = false;  // many launches will follow, whose speed does not matter
  Confinement confinement;   // none if it has no scratch folder
};

struct Build {
  Engine engine = Engine::file;
  int device = 0;
  std::string source;     // for Engine::file
  Variables parameters;   // for fast, split, auto and clblast
  bool optimised = true;  // for Engine::file
  LaunchTrace trace;
};

// Comes with the descriptors of A, B and C.
struct Load {
  Shape shape;
  GuardedEnd guarded_end = GuardedEnd::start;
  Storage by_columns{};
  bool in_place = false;  // the device uses the host's memory, between its guard pages
  int64_t red_zone_bytes = kRedZoneBytes;  // otherwise, around each copy
  bool for_streams = false;                // the matrices stay on the host
};

// Poisons C before each call, and leaves the last call's result in shared memory.
struct Run {
  BoundLaunch launch;  // for Engine::file
  bool finite_poison = false;
  bool flush_caches = false;
  int warm_ups = 0;
  int samples = 1;
  bool end_to_end = false;  // each call then sends A and B, and fetches C, in `mode`
  TransferMode mode = TransferMode::pageable;
  bool keeps_c = false;  // one call that is not timed, on the C that shared memory holds
};

// A part of a product.
struct Panel {
  Shape first;  // its row, column, depth and product in the whole
  Shape shape;
  BoundLaunch launch;  // for Engine::file
};

// Multiplies the panels on the device, into C. The reply's `transfer_ms` is the whole time.
struct Stream {
  std::vector<Panel> panels;
  bool finite_poison = false;
};

struct Unload {
  bool audit = true;  // first check that A, B and the red zones are as they were
};

enum class Instrument {
  fma,               // GFLOP/s
  global_bandwidth,  // GB/s
  local_bandwidth,   // GB/s
  launch_latency,    // us, from the host to the kernel's end and back
  launch_interval,   // us, of launches that follow each other
  // These give FLOP per SM per cycle, on NVIDIA.
  fma_issue,
  mma_issue,
  wgmma_issue,
};

// What the runs of an instrument gave.
struct Readings {
  std::vector<double> values;
  // For an issue rate:
  double flops_per_instruction = 0;
  double full_clock_mhz = 0;
  double checksum = 0;
};

// TakeReadings and RoundTrip need only a Start before them.
struct TakeReadings {
  int device = 0;
  Instrument instrument = Instrument::fma;
  int64_t items = 0;  // of a work-group, for an issue rate
};

// Its readings are the milliseconds of the phases.
struct RoundTrip {
  int device = 0;
  TransferMode mode = TransferMode::pageable;
  int64_t bytes = 0;
};

using Request = std::variant<Start, Build, Load, Run, Unload, TakeReadings, RoundTrip, CompileHost,
                             OpenHost, CallHost, Stream>;

struct Reply {
  Cause cause = Cause::none;
  bool machine_fault = false;
  std::string message;  // the fault, or after a Load the settings in use
  std::vector<DeviceInfo> devices;
  std::vector<Signature> signatures;
  std::vector<Sample> samples;
  Route route;             // of the last call in a Run
  double transfer_ms = 0;  // of A and B in a Load, of C in a Run; 0 where nothing is copied
  Readings readings;
  HostReport host;
  bool driver_cuts_loops = false;  // after a Build
  double empty_launch_ms = 0;      // after a Load of our library
};

std::string encode(const Request& request);
std::string encode(const Reply& reply);
Request decode_request(const std::string& bytes);
// Throws a `crash` KernelFault for nonsense: a kernel can corrupt its worker, or take it over.
Reply decode_reply(const std::string& bytes);

// An access to a guard page. A signal handler sends it as it is, so it is plain data.
struct GuardHit {
  enum class Access : int32_t { unknown, read, write };
  Matrix matrix = kA;
  Access access = Access::unknown;
  int64_t index = 0;     // may be negative
  int64_t elements = 0;  // of the matrix
};

KernelFault fault_of(const GuardHit& hit, std::string_view who = "the kernel");

}  // namespace sgemm
