#pragma once

#include "base/embedded.h"
#include "engine/profile/ceilings.h"

// What the driver says of an H100, for asking the model without one.
inline sgemm::DeviceInfo described_h100() {
  return {.name = "NVIDIA H100 80GB HBM3",
          .platform = "NVIDIA CUDA",
          .architecture = "sm_90",
          .kind = sgemm::DeviceKind::gpu,
          .compute_units = 132,
          .max_group_items = 1024,
          .local_bytes = int64_t{48} * 1024,
          .extra_static_local_bytes = int64_t{179} * 1024,
          .memory_bytes = int64_t{79} << 30,
          .max_buffer_bytes = int64_t{19} << 30};
}

// As they are shipped.
inline sgemm::Machine h100_rates() {
  static const sgemm::Machine rates = machine_of(
      sgemm::parse_profile(sgemm::embedded_file("data/profiles/h100.json")), sizeof(float));
  return rates;
}
