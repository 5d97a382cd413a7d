#pragma once

#include <string>
#include <vector>

#include "harness/verify/inputs.h"
#include "report/results.h"

namespace sgemm {

// "NVIDIA H100 (gpu, 132 compute units)"
std::string device_title(const DeviceInfo& device);

// "wrong: " and the message, or nothing if it is ok.
std::string describe_fault(const Outcome& outcome);

// "64x64x64, 20x12x9"
std::string describe_shapes(const std::vector<Shape>& shapes);

// The top left corners of A, B, and the C of `kernel`, which may be empty.
std::string format_matrices(const Inputs& inputs, std::span<const float> c,
                            const std::string& kernel);

// One shape's table, with each kernel's launch, message and notes below it.
// `with_values` adds the first expected and actual values of C.
std::string format_run(const Results& results, bool with_values);

// A table over many shapes, the failures, and the geometric means.
std::string format_bench(const Results& results);

std::string format_devices(const std::vector<DeviceInfo>& devices);
std::string format_probes(const Profile& profile);

}  // namespace sgemm
