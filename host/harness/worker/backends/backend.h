#pragma once

#include <memory>
#include <string>
#include <vector>

#include "engine/device/opencl.h"
#include "harness/worker/linux/guarded_matrix.h"
#include "harness/worker/protocol.h"

namespace sgemm {

// Something in a worker that multiplies: a .cl file, our library, or a peer.
class Backend {
 public:
  virtual ~Backend() = default;

  virtual std::vector<Signature> signatures() const { return {}; }
  // What a reader needs to know of how the loaded problem is run.
  virtual std::string settings() { return ""; }

  // The matrices outlive the load. Returns the time to copy A and B, or 0.
  virtual double load(const Load& load, const HostMatrices& matrices) = 0;
  virtual Sample time_call(const BoundLaunch& launch, float poison, bool flush_caches) = 0;
  // By the host's clock, with the transfers. What works in the host's memory has none.
  virtual Sample time_end_to_end(const BoundLaunch& launch, float poison, TransferMode /*way*/) {
    return time_call(launch, poison, false);
  }
  // With no poison, and no time.
  virtual Sample call_on_c(const BoundLaunch& /*launch*/) {
    throw KernelFault(Cause::unsupported, "it does not read C");
  }
  // After a Load for streams.
  virtual void stream(const Stream& /*stream*/) {
    throw KernelFault(Cause::unsupported, "it does not run in panels or on several devices");
  }

  // Of the last call, for `split`.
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
std::unique_ptr<Backend> make_openblas_backend(const cl::Device& device);
std::unique_ptr<Backend> make_cublas_backend(const cl::Device& device);

std::string clblast_version();

// Enough memory that going through it empties caches of `cache_bytes`.
int64_t eviction_bytes(int64_t cache_bytes);

}  // namespace sgemm
