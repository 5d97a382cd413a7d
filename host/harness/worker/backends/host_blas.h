#pragma once

#include <string>

#include "harness/worker/backends/peer_library.h"
#include "harness/worker/protocol.h"

namespace sgemm {

// A BLAS for the host's CPU, set up as its makers advise.
struct HostBlas {
  PeerLibrary library;
  std::string description;  // its version, kernels and threads
};

// For Engine::openblas, mkl or blis. Throws an `unsupported` KernelFault if it is not installed.
HostBlas open_host_blas(Engine engine, int threads);

}  // namespace sgemm
