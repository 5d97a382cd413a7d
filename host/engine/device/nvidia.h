#pragma once

#include <filesystem>
#include <optional>

#include "base/device_info.h"
#include "engine/device/opencl.h"

namespace sgemm {

bool is_nvidia(const DeviceInfo& device);

// Corrects what NVIDIA's driver says of its devices. Other devices are left alone.
void correct_nvidia_limits(DeviceInfo& device);

// Whether the device has mma.sync for FP16.
bool has_tensor_cores(const DeviceInfo& device);
constexpr const char* kNeedsTensorCores =
    "split needs the tensor cores of an NVIDIA GPU, sm_80 (Ampere) or later";
// Only Hopper has wgmma, and only a self-test can tell whether the driver lets us at it.
bool may_have_wgmma(const DeviceInfo& device);

// The build option for it, with a space before; empty on other devices. The driver's binaries are
// PTX, so it is needed again when one is built.
std::string register_limit_option(const cl::Device& device, int64_t registers);

// The driver has no option for the sm_90a target, but its program binaries are PTX text. So a
// kernel puts this before each instruction that needs the target, which makes it a comment there.
constexpr std::string_view kSm90aMark = "//sm_90a ";
// Uncovers those instructions, and builds the program again. Throws a `build_error` KernelFault.
cl::Program retarget_to_sm_90a(const cl::Program& program, const cl::Device& device,
                               const std::string& options);
// The edit that it makes. Gives nothing for a binary that is not PTX for sm_90.
std::optional<std::string> ptx_for_sm_90a(std::string ptx);

// GPU containers often hold NVIDIA's OpenCL driver with no ICD file to name it. If so, this points
// the loader at a folder that does. Call it before the process first uses OpenCL.
void expose_nvidia_driver();
// The same driver without the loader's help, for a process whose environment is not ours to change.
std::optional<cl::Platform> nvidia_platform();

// Fills `folder` with the ICD files of `system_folder` and one for NVIDIA. Does nothing and
// returns false if NVIDIA is registered already.
bool write_vendor_folder(const std::filesystem::path& system_folder,
                         const std::filesystem::path& folder);

}  // namespace sgemm
