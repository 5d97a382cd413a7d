#include "engine/device/nvidia.h"

#include <dlfcn.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <string>

#include "base/arithmetic.h"
#include "base/files.h"
#include "base/status.h"
#include "base/strings.h"

namespace sgemm {
namespace {

namespace fs = std::filesystem;

constexpr const char* kDriver = "libnvidia-opencl.so.1";

// Null too where the user has told the loader which drivers to use.
void* open_driver() {
  const bool user_chose = !environment_variable("OCL_ICD_VENDORS").empty() ||
                          !environment_variable("OPENCL_VENDOR_PATH").empty();
  return user_chose ? nullptr : dlopen(kDriver, RTLD_LAZY | RTLD_LOCAL);
}

// The loader runs what this folder names, so nobody else may be able to write there.
bool make_private_folder(const fs::path& folder) {
  std::error_code ignored;
  fs::create_directories(folder.parent_path(), ignored);
  mkdir(folder.c_str(), 0700);
  struct stat status {};
  return lstat(folder.c_str(), &status) == 0 && S_ISDIR(status.st_mode) &&
         status.st_uid == getuid() && (status.st_mode & 022) == 0 &&
         access(folder.c_str(), W_OK) == 0;
}

std::map<fs::path, std::string> read_icd_files(const fs::path& folder) {
  std::map<fs::path, std::string> files;
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
    if (entry.path().extension() == ".icd" && entry.is_regular_file(ignored) &&
        access(entry.path().c_str(), R_OK) == 0) {
      files[entry.path().filename()] = read_file(entry.path(), 65536);
    }
  }
  return files;
}

}  // namespace

bool is_nvidia(const DeviceInfo& device) { return contains(device.platform, "NVIDIA"); }

void correct_nvidia_limits(DeviceInfo& device) {
  if (!is_nvidia(device)) return;
  // It reports 48 KiB of local memory, yet static arrays may take all that CUDA gives a block.
  // Other architectures get the most of any, and their compiler has the last word.
  static const std::map<std::string, int64_t> kibibytes = {
      {"sm_70", 96}, {"sm_75", 64}, {"sm_80", 163}, {"sm_86", 99}, {"sm_89", 99}};
  const auto known = kibibytes.find(device.architecture);
  const int64_t bytes = 1024 * (known != kibibytes.end() ? known->second : 227);
  device.extra_static_local_bytes = std::max<int64_t>(0, bytes - device.local_bytes);
  // It reports the L1 caches. No L2 cache so far is larger than this.
  device.cache_bytes = 128 * kMebibyte;
}

bool has_tensor_cores(const DeviceInfo& device) {
  return is_nvidia(device) && device.architecture.starts_with("sm_") &&
         parse_integer(device.architecture.substr(3)).value_or(0) >= 80;
}

bool may_have_wgmma(const DeviceInfo& device) { return device.architecture == "sm_90"; }

std::string register_limit_option(const cl::Device& device, int64_t registers) {
  return contains(device.getInfo<CL_DEVICE_EXTENSIONS>(), "cl_nv_compiler_options")
             ? " -DLIMITS_REGISTERS -cl-nv-maxrregcount=" + std::to_string(registers)
             : "";
}

std::optional<std::string> ptx_for_sm_90a(std::string ptx) {
  constexpr std::string_view kTarget = "\n.target sm_90";
  const size_t target = ptx.find(kTarget);
  if (target == std::string::npos) return {};
  const size_t end = target + kTarget.size();
  if (ptx[end] != 'a') ptx.insert(end, 1, 'a');
  for (size_t at = ptx.find(kSm90aMark); at != std::string::npos; at = ptx.find(kSm90aMark, at))
    ptx.erase(at, kSm90aMark.size());
  return ptx;
}

cl::Program retarget_to_sm_90a(const cl::Program& program, const cl::Device& device,
                               const std::string& options) {
  const auto ptx = ptx_for_sm_90a(binary_of(program));
  if (!ptx) throw KernelFault(Cause::build_error, "the driver's binary is not PTX for sm_90");
  return build_binary(program.getInfo<CL_PROGRAM_CONTEXT>(), device, *ptx, options);
}

bool write_vendor_folder(const fs::path& system_folder, const fs::path& folder) {
  auto wanted = read_icd_files(system_folder);
  for (const auto& [name, driver] : wanted) {
    if (contains(driver, "nvidia-opencl")) return false;
  }
  if (!make_private_folder(folder)) return false;
  wanted["nvidia.icd"] = std::string(kDriver) + "\n";
  auto present = read_icd_files(folder);
  for (const auto& [name, driver] : present) {
    if (!wanted.contains(name)) fs::remove(folder / name);
  }
  for (const auto& [name, driver] : wanted) {
    if (present[name] != driver) write_file(folder / name, {driver});
  }
  return true;
}

std::optional<cl::Platform> nvidia_platform() {
  void* driver = open_driver();
  if (driver == nullptr) return {};
  // The way in that cl_khr_icd gives to loaders.
  const auto find_function =
      reinterpret_cast<void* (*)(const char*)>(dlsym(driver, "clGetExtensionFunctionAddress"));
  if (find_function == nullptr) return {};
  const auto list_platforms =
      reinterpret_cast<decltype(&clGetPlatformIDs)>(find_function("clIcdGetPlatformIDsKHR"));
  cl_platform_id platform = nullptr;
  if (list_platforms == nullptr || list_platforms(1, &platform, nullptr) != CL_SUCCESS ||
      platform == nullptr)
    return {};
  return cl::Platform(platform);
}

void expose_nvidia_driver() {
  if (open_driver() == nullptr) return;
  for (const fs::path& folder : {cache_directory() / "vendors",
                                 fs::path("/tmp/sgemm-vendors-" + std::to_string(getuid()))}) {
    if (write_vendor_folder("/etc/OpenCL/vendors", folder)) {
      // The one spelling that both ocl-icd and CUDA's loader take: a folder with a final slash.
      setenv("OCL_ICD_VENDORS", (folder / "").c_str(), 1);
      return;
    }
  }
}

}  // namespace sgemm
