#pragma once

#include <optional>
#include <vector>

#include "arguments.h"
#include "base/progress.h"
#include "harness/trial/device_choice.h"
#include "harness/trial/trial.h"

// The options that every command which runs kernels takes.

namespace sgemm {

Option device_option(bool several = false);

// Those that --device names.
std::vector<DeviceInfo> read_devices(const Arguments& arguments);
// --device, --timeout, -D and the launch.
std::vector<Option> kernel_options();

// M N K and --batch.
Shape read_sizes(const Arguments& arguments, const std::string& command);
// -D.
Defines read_defines(const Arguments& arguments);
// --entry, --local and their kin.
Manifest read_launch(const Arguments& arguments);
uint64_t read_seed(const Arguments& arguments);
std::optional<double> read_seconds(const Arguments& arguments, const std::string& name);

std::optional<int> read_jobs(const Arguments& arguments);
// --out. Throws InputError if it could not be written in.
std::filesystem::path read_folder(const Arguments& arguments, const std::string& usual);

// With the device and the time limit. Throws InputError if a shape is too large for the device.
Settings read_settings(const Arguments& arguments, const std::vector<Shape>& shapes);

}  // namespace sgemm
