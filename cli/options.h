#pragma once

#include <optional>
#include <vector>

#include "arguments.h"
#include "base/progress.h"
#include "engine/tunings/tuning_store.h"
#include "harness/trial/trial.h"

// The options that every command which runs kernels takes.

namespace sgemm {

Option device_option(bool several = false);

// Those that --device names.
std::vector<DeviceInfo> read_devices(const Arguments& arguments);
// In groups whose times can be compared, in their order.
std::vector<std::vector<DeviceInfo>> by_kind(const std::vector<DeviceInfo>& devices,
                                             Progress& progress);
// The first such group. It says that the others are left out.
std::vector<DeviceInfo> first_kind(const std::vector<DeviceInfo>& devices, Progress& progress);
// --jobs, or a share of the cores.
int jobs_for_each(const Arguments& arguments, size_t devices);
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

int read_jobs(const Arguments& arguments);
// --out. Throws InputError if it could not be written in.
std::filesystem::path read_folder(const Arguments& arguments, const std::string& usual);

// With the device and the time limit. Throws InputError if a shape is too large for the device.
Settings read_settings(const Arguments& arguments, const std::vector<Shape>& shapes);

// Warns of any that cannot be read.
TuningStore open_tunings(Progress& progress);

}  // namespace sgemm
