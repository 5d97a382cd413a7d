#pragma once

#include <string>
#include <vector>

#include "harness/verify/inputs.h"
#include "report/results.h"

namespace sgemm {

// "NVIDIA H100 (gpu, 132 compute units)"
std::string device_title(const DeviceInfo& device);

// One shape's table, with each row's launch, message and notes below it.
// The top left corners of A, B, and the C of `kernel`, which may be empty.
std::string format_matrices(const Inputs& inputs, std::span<const float> c,
                            const std::string& kernel);

// `with_values` adds the first expected and actual values of C.
std::string format_run(const Results& results, bool with_values);

// A table over many shapes, the failures, and the geometric means.
std::string format_bench(const Results& results);

std::string format_devices(const std::vector<DeviceInfo>& devices);

}  // namespace sgemm
