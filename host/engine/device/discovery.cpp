#include "engine/device/discovery.h"

#include <algorithm>

#include "base/format.h"
#include "base/strings.h"
#include "engine/device/nvidia.h"

namespace sgemm {
namespace {

DeviceKind kind_of(const cl::Device& device) {
  const cl_device_type type = device.getInfo<CL_DEVICE_TYPE>();
  if ((type & CL_DEVICE_TYPE_GPU) != 0) return DeviceKind::gpu;
  return (type & CL_DEVICE_TYPE_CPU) != 0 ? DeviceKind::cpu : DeviceKind::other;
}

// A GPU with memory of its own comes before an integrated one.
int rank_of(const cl::Device& device) {
  if (kind_of(device) != DeviceKind::gpu) return 2;
  return device.getInfo<CL_DEVICE_HOST_UNIFIED_MEMORY>() == CL_TRUE ? 1 : 0;
}

// A CPU goes by its vector unit, and a GPU by what its vendor's extension tells.
std::string architecture_of(const cl::Device& device, const DeviceInfo& info) {
  if (info.kind == DeviceKind::cpu) {
#if defined(__x86_64__)
    if (info.vector_width == 16) return "avx512";
    if (info.vector_width == 8 && __builtin_cpu_supports("avx2")) return "avx2";
#endif
    return formatted("simd{}", 32 * info.vector_width);
  }
  const std::string extensions = device.getInfo<CL_DEVICE_EXTENSIONS>();
  if (contains(extensions, "cl_nv_device_attribute_query")) {
    return formatted("sm_{}{}", device.getInfo<CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV>(),
                     device.getInfo<CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV>());
  }
  // AMD names a device by its instruction set, as in gfx90a:sramecc+:xnack-.
  return info.name.starts_with("gfx") ? split(info.name, ':').front() : "";
}

}  // namespace

std::vector<cl::Device> all_devices(const std::optional<cl::Platform>& unlisted) {
  std::vector<cl::Platform> platforms;
  try {
    cl::Platform::get(&platforms);
  } catch (const cl::Error&) {
    platforms.clear();  // the loader's way to say that no driver is installed
  }
  if (unlisted) platforms.push_back(*unlisted);
  std::vector<cl::Device> all;
  for (const cl::Platform& platform : platforms) {
    std::vector<cl::Device> devices;
    try {
      platform.getDevices(CL_DEVICE_TYPE_ALL, &devices);
    } catch (const cl::Error&) {
      continue;  // a driver without its hardware
    }
    for (const cl::Device& device : devices) {
      // A driver that is registered twice lists its devices twice.
      const auto same = [&](const cl::Device& known) { return known() == device(); };
      if (std::ranges::none_of(all, same)) all.push_back(device);
    }
  }
  std::ranges::stable_sort(
      all, [](const cl::Device& a, const cl::Device& b) { return rank_of(a) < rank_of(b); });
  return all;
}

DeviceInfo inspect_device(const cl::Device& device) {
  const cl::Platform platform(device.getInfo<CL_DEVICE_PLATFORM>());
  DeviceInfo info{.name = std::string(trim(device.getInfo<CL_DEVICE_NAME>())),
                  .vendor = device.getInfo<CL_DEVICE_VENDOR>(),
                  .platform = platform.getInfo<CL_PLATFORM_NAME>(),
                  .driver = device.getInfo<CL_DRIVER_VERSION>(),
                  .kind = kind_of(device),
                  .compute_units = device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>(),
                  .vector_width = device.getInfo<CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT>(),
                  .max_group_items = int64_t(device.getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>()),
                  .local_bytes = int64_t(device.getInfo<CL_DEVICE_LOCAL_MEM_SIZE>()),
                  .cache_bytes = int64_t(device.getInfo<CL_DEVICE_GLOBAL_MEM_CACHE_SIZE>()),
                  .memory_bytes = int64_t(device.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>()),
                  .max_buffer_bytes = int64_t(device.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>()),
                  .shares_host_memory = device.getInfo<CL_DEVICE_HOST_UNIFIED_MEMORY>() == CL_TRUE};
  info.architecture = architecture_of(device, info);
  correct_nvidia_limits(info);
  return info;
}

std::vector<DeviceInfo> inspect_devices(const std::vector<cl::Device>& devices) {
  std::vector<DeviceInfo> known;
  for (const cl::Device& device : devices) {
    known.push_back(inspect_device(device));
    known.back().index = int(known.size()) - 1;
  }
  return known;
}

}  // namespace sgemm
