#pragma once

#include "engine/device/opencl.h"
#include "harness/worker/protocol.h"

namespace sgemm {

// Answers TakeReadings and RoundTrip, which host/probe knows how to do.
using ProbeHandler = Readings (*)(const Request&, const cl::Device&);

// The main function of a worker process: answers requests until the parent goes.
int serve(ProbeHandler probe);

}  // namespace sgemm
