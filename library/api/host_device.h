#pragma once

#include <functional>

#include "api/host_gemm.h"

namespace sgemm {

// Gives `work` the process's one HostGemm, on the device that SGEMM_DEVICE names. Threads take
// turns. Throws a Failure if there is no such device, or if it was opened before a fork.
void with_host_device(const std::function<void(HostGemm&)>& work);
void close_host_device();

}  // namespace sgemm
