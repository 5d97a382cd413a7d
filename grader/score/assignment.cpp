#include "score/assignment.h"

#include <algorithm>

#include "harness/trial/device_choice.h"
#include "harness/trial/limits.h"
#include "harness/worker/linux/host_memory.h"

namespace sgemm::grader {

void fit_to_devices(Assignment& assignment, std::vector<DeviceInfo> devices, bool quick,
                    std::optional<int> jobs) {
  assignment.devices = std::move(devices);
  const DeviceInfo& device = assignment.devices[0];
  assignment.rubric = fit_to_device(assignment.rubric, device, quick);
  int64_t bytes = 0;
  for (const Shape& shape : assignment.rubric.all_shapes()) {
    require_room(shape, device, available_host_bytes());
    bytes = std::max(bytes, shape.bytes());
  }
  // Each job has up to three workers, with a driver and a copy of the matrices.
  const int64_t each = 3 * (bytes + 384 * kMebibyte);
  const int64_t room =
      std::min(available_host_bytes() / std::ssize(assignment.devices), device.memory_bytes);
  assignment.jobs = jobs.value_or(
      std::clamp<int64_t>(room / each, 1, jobs_for_each({}, assignment.devices.size())));
}

}  // namespace sgemm::grader
