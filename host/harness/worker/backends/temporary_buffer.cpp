#include "harness/worker/backends/temporary_buffer.h"

#include <vector>

#include "base/arithmetic.h"
#include "base/error.h"
#include "base/format.h"
#include "base/status.h"
#include "base/strings.h"
#include "harness/verify/poison.h"
#include "harness/worker/oclgrind.h"

namespace sgemm {
namespace {

// Oclgrind sees an overrun only at the end of a whole buffer.
int64_t red_zone_floats_on(const cl::Device& device, int64_t bytes) {
  if (is_oclgrind(device)) return 0;
  return round_up(bytes / kFloatBytes, device.getInfo<CL_DEVICE_MEM_BASE_ADDR_ALIGN>() / 32);
}

}  // namespace

TemporaryBuffer::TemporaryBuffer(cl::CommandQueue queue, BoundBuffer wanted, int64_t red_zone_bytes)
    : queue_(std::move(queue)),
      wanted_(std::move(wanted)),
      red_zone_floats_(red_zone_floats_on(queue_.getInfo<CL_QUEUE_DEVICE>(), red_zone_bytes)) {
  const size_t bytes = (2 * red_zone_floats_ + wanted_.floats) * kFloatBytes;
  const cl_buffer_region region{size_t(red_zone_floats_ * kFloatBytes),
                                size_t(wanted_.floats * kFloatBytes)};
  try {
    whole_ = cl::Buffer(queue_.getInfo<CL_QUEUE_CONTEXT>(), CL_MEM_READ_WRITE, bytes);
    queue_.enqueueFillBuffer(whole_, kRedZoneFiller, 0, bytes);
    buffer_ = red_zone_floats_ == 0 ? whole_
                                    : whole_.createSubBuffer(CL_MEM_READ_WRITE,
                                                             CL_BUFFER_CREATE_TYPE_REGION, &region);
  } catch (const cl::Error& error) {
    if (error.err() != CL_INVALID_BUFFER_SIZE) throw;
    throw KernelFault(Cause::refused,
                      formatted("the device has no room for {}, of {}: {}", wanted_.name,
                                format_bytes(double(bytes)), describe(error)));
  }
}

void TemporaryBuffer::fill(float value) const {
  queue_.enqueueFillBuffer(buffer_, value, 0, wanted_.floats * kFloatBytes);
  // It may run only some of the work-groups that would set the buffer.
  show_contents_to_oclgrind(queue_, buffer_);
}

void TemporaryBuffer::audit() const {
  if (red_zone_floats_ == 0) return;
  std::vector<float> zone(red_zone_floats_);
  for (const int64_t first : {wanted_.floats, -red_zone_floats_}) {
    queue_.enqueueReadBuffer(whole_, CL_TRUE, (red_zone_floats_ + first) * kFloatBytes,
                             zone.size() * kFloatBytes, zone.data());
    for (int64_t i = 0; i < red_zone_floats_; i++) {
      if (same_bits(zone[i], kRedZoneFiller)) continue;
      throw KernelFault(Cause::overrun,
                        formatted("a kernel wrote out of bounds at element {} of {}, which has {}; "
                                  "check the bounds tests and the buffer's length",
                                  first + i, wanted_.name, counted(wanted_.floats, "element")));
    }
  }
}

}  // namespace sgemm
