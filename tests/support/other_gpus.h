#pragma once

#include "base/device_info.h"

// AMD's and Intel's GPUs by their specifications, for asking the model without one.

// One half of an MI250X.
inline sgemm::DeviceInfo described_gfx90a() {
  return {.name = "gfx90a:sramecc+:xnack-",
          .vendor = "Advanced Micro Devices, Inc.",
          .architecture = "gfx90a",
          .kind = sgemm::DeviceKind::gpu,
          .compute_units = 110,
          .max_group_items = 256,
          .local_bytes = int64_t{64} * 1024,
          .memory_bytes = int64_t{64} << 30,
          .max_buffer_bytes = int64_t{16} << 30};
}

// A Radeon RX 7900 XTX.
inline sgemm::DeviceInfo described_gfx1100() {
  sgemm::DeviceInfo device = described_gfx90a();
  device.name = device.architecture = "gfx1100";
  device.compute_units = 48;
  device.memory_bytes = int64_t{24} << 30;
  return device;
}

inline sgemm::DeviceInfo described_acm_g10() {
  return {.name = "Intel(R) Arc(TM) A770 Graphics",
          .vendor = "Intel(R) Corporation",
          .kind = sgemm::DeviceKind::gpu,
          .compute_units = 512,
          .max_group_items = 1024,
          .local_bytes = int64_t{64} * 1024,
          .memory_bytes = int64_t{16} << 30,
          .max_buffer_bytes = int64_t{4} << 30};
}
