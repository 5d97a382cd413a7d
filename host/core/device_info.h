#pragma once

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
  DeviceKind kind = DeviceKind::other;
  int64_t compute_units = 1;
  int64_t vector_width = 1;
  int64_t max_group_items = 1;
  int64_t local_bytes = 0;
  bool compiler_limits_local = false;  // a static __local array may be larger than local_bytes
  int64_t cache_bytes = 0;
  int64_t memory_bytes = 0;
  int64_t max_buffer_bytes = 0;
  bool shares_host_memory = false;
};

inline std::string to_string(DeviceKind kind) {
  return kind == DeviceKind::cpu ? "cpu" : kind == DeviceKind::gpu ? "gpu" : "other";
}

}  // namespace sgemm
