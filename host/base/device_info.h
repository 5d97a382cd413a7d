#pragma once

#include <algorithm>
#include <cstdint>
#include <string>

namespace sgemm {

enum class DeviceKind { cpu, gpu, other };

// What we know of an OpenCL device, as a plain value that needs no driver.
struct DeviceInfo {
  int index = 0;
  std::string name;
  std::string vendor;
  std::string platform;
  std::string driver;
  std::string architecture;  // such as sm_90 or avx2; empty where it is not known
  DeviceKind kind = DeviceKind::other;
  int64_t compute_units = 1;
  int64_t vector_width = 1;
  int64_t max_group_items = 1;
  int64_t local_bytes = 0;
  int64_t extra_static_local_bytes = 0;  // by which __local arrays may exceed local_bytes
  int64_t cache_bytes = 0;
  int64_t memory_bytes = 0;
  int64_t max_buffer_bytes = 0;
  bool shares_host_memory = false;

  int64_t static_local_bytes() const { return local_bytes + extra_static_local_bytes; }
  // The floats in a vector of our CPU kernels: 4, 8 or 16.
  int64_t cpu_vector_floats() const { return std::clamp<int64_t>(vector_width / 8 * 8, 4, 16); }
};

// Whether times on the two can be compared.
inline bool are_alike(const DeviceInfo& a, const DeviceInfo& b) {
  return a.name == b.name && a.platform == b.platform && a.driver == b.driver &&
         a.architecture == b.architecture && a.compute_units == b.compute_units;
}

// Such as "rusticl 22.3.6".
inline std::string driver_name(const DeviceInfo& device) {
  return device.platform + " " + device.driver;
}

// A kernel that has reqd_work_group_size may be given this many work-items, whatever its device's
// max_group_items: AMD's driver gives its preferred size there.
inline int64_t most_required_items(const DeviceInfo& device) {
  return std::max<int64_t>(device.max_group_items, 1024);
}

inline std::string to_string(DeviceKind kind) {
  return kind == DeviceKind::cpu ? "cpu" : kind == DeviceKind::gpu ? "gpu" : "other";
}

}  // namespace sgemm
