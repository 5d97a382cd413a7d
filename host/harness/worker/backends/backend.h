#pragma once

#include <memory>
#include <string>
#include <vector>

#include "engine/device/opencl.h"
#include "harness/worker/linux/guarded_matrix.h"
#include "harness/worker/protocol.h"

namespace sgemm {

// What multiplies in a worker: a .cl file, our library, a peer library or a launch trace.
class Backend {
 public:
  virtual ~Backend() = default;

  virtual std::vector<Signature> signatures() const { return {}; }
  // As in OpenDevice.
  virtual bool driver_cuts_loops() const { return false; }
  // What an empty kernel takes, timed as a call is, or 0 if it is not known.
  virtual double empty_launch_ms() { return 0; }
  // Says, for reports, how the loaded problem is run.
  virtual std::string settings() { return ""; }

  // The matrices outlive the load. Returns the time to copy A and B, or 0.
  virtual double load(const Load& load, const HostMatrices& matrices) = 0;
  virtual Sample time_call(const BoundLaunch& launch, float poison, bool flush_caches) = 0;
  // Times the call with its transfers, by the host's clock. A host's BLAS has none.
  virtual Sample time_end_to_end(const BoundLaunch& launch, float poison, TransferMode /*mode*/) {
    return time_call(launch, poison, false);
  }
  // Makes one untimed call on the C that shared memory holds, with no poison.
  virtual Sample call_on_c(const BoundLaunch& /*launch*/) {
    throw KernelFault(Cause::unsupported, "only OpenCL kernels can be run on a given C");
  }
  // Multiplies panel by panel. It needs a Load with `for_streams`.
  virtual void stream(const Stream& /*stream*/) {
    throw KernelFault(Cause::unsupported,
                      "only OpenCL kernels can run in panels or on several devices");
  }

  // Where `split` did the work of its last call.
  virtual Route route() { return {}; }
  // Leaves C in the host's matrix. Returns the time to copy it, or 0.
  virtual double fetch_result() = 0;
  // Throws an `unsafe` KernelFault if the calls so far wrote anywhere but in C.
  virtual void audit() {}
  virtual void unload() {}
};

std::unique_ptr<Backend> make_backend(const Build& build, const cl::Device& device);

// One for each Engine. A peer that is not installed throws an `unsupported` KernelFault.
std::unique_ptr<Backend> make_file_backend(const cl::Device& device, const Build& build);
std::unique_ptr<Backend> make_library_backend(const cl::Device& device, const Build& build);
std::unique_ptr<Backend> make_clblast_backend(const cl::Device& device,
                                              const Variables& parameters);
std::unique_ptr<Backend> make_trace_backend(const cl::Device& device, const LaunchTrace& trace);
std::unique_ptr<Backend> make_host_blas_backend(const cl::Device& device, Engine engine);
std::unique_ptr<Backend> make_cublas_backend(const cl::Device& device);

std::string clblast_version();

// Enough memory that going through it empties caches of `cache_bytes`.
int64_t eviction_bytes(int64_t cache_bytes);

}  // namespace sgemm
