#include "harness/worker/backends/guarded_buffer.h"

#include <algorithm>
#include <atomic>
#include <cstring>

#include "engine/device/discovery.h"
#include "engine/device/pocl.h"
#include "harness/verify/poison.h"

namespace sgemm {
namespace {

// Each buffer has a NaN of its own, so that copying one red zone into another shows.
float next_filler() {
  static std::atomic<uint16_t> count;
  return std::bit_cast<float>(std::bit_cast<uint32_t>(kRedZoneFiller) ^ ++count);
}

}  // namespace

GuardedBuffer::GuardedBuffer(const cl::Context& context, const cl::Device& device, int64_t bytes,
                             const Options& options)
    : context_(context),
      device_(device),
      bytes_(bytes),
      watched_(options.watched),
      filler_(next_filler()) {
  if (options.on_host) {
    memory_.emplace(words(), device.getInfo<CL_DEVICE_MEM_BASE_ADDR_ALIGN>() / 8);
    if (watched_) memory_->watch(filler_);
    return;
  }
  const int64_t end = kZoneBytes[kBefore] + words() * kFloatBytes;
  whole_ = cl::Buffer(context, CL_MEM_READ_WRITE | (options.pinned ? CL_MEM_ALLOC_HOST_PTR : 0),
                      end + kZoneBytes[kAfter]);
  if (!watched_) return;
  queue().enqueueFillBuffer(whole_, filler_, 0, end + kZoneBytes[kAfter]);
  queue().enqueueFillBuffer(whole_, 0.0F, kZoneBytes[kBefore], words() * kFloatBytes);
  queue().finish();
}

const cl::CommandQueue& GuardedBuffer::queue() const {
  if (queue_() == nullptr) queue_ = cl::CommandQueue(context_, device_);
  return queue_;
}

cl::Buffer GuardedBuffer::open(const void* contents) {
  if (!memory_) {
    if (contents != nullptr) {
      // Other queues will use it, and a blocking write may return before it has written.
      queue().enqueueWriteBuffer(whole_, CL_FALSE, kZoneBytes[kBefore], bytes_, contents);
      queue().finish();
    }
    return part({}, {0, size_t(bytes_)});
  }
  if (contents != nullptr) std::memcpy(memory_->data(), contents, bytes_);
  return {context_, CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR, size_t(bytes_), memory_->data()};
}

// OpenCL has no sub-buffers of sub-buffers, so on a GPU it is cut from the larger buffer.
cl::Buffer GuardedBuffer::part(cl::Buffer opened, cl_buffer_region region) const {
  if (region.origin > size_t(bytes_) || region.size > size_t(bytes_) - region.origin)
    throw cl::Error(CL_INVALID_VALUE, "clCreateSubBuffer");
  if (memory_)
    return opened.createSubBuffer(CL_MEM_READ_WRITE, CL_BUFFER_CREATE_TYPE_REGION, &region);
  region.origin += kZoneBytes[kBefore];
  cl::Buffer made =
      cl::Buffer(whole_).createSubBuffer(CL_MEM_READ_WRITE, CL_BUFFER_CREATE_TYPE_REGION, &region);
  // NVIDIA's driver crashes when one of two overlapping sub-buffers is released, so neither is.
  if (opened() != nullptr) {
    clRetainMemObject(opened());
    clRetainMemObject(made());
  }
  return made;
}

std::vector<float> GuardedBuffer::read_zone(Side side) const {
  std::vector<float> zone(kZoneBytes[side] / kFloatBytes);
  size_t first = side == kBefore ? 0 : kZoneBytes[kBefore] + words() * kFloatBytes;
  cl::Buffer source = whole_;
  // In PoCL 7, a command on a buffer takes hold of all its sub-buffers, even of one that another
  // thread is freeing. A command on a sub-buffer leaves the others alone.
  if (is_pocl(inspect_device(device_))) {
    const size_t slack = first % (device_.getInfo<CL_DEVICE_MEM_BASE_ADDR_ALIGN>() / 8);
    const cl_buffer_region region{first - slack, slack + kZoneBytes[side]};
    source = source.createSubBuffer(CL_MEM_READ_WRITE, CL_BUFFER_CREATE_TYPE_REGION, &region);
    first = slack;
  }
  queue().enqueueReadBuffer(source, CL_TRUE, first, kZoneBytes[side], zone.data());
  return zone;
}

std::optional<int64_t> GuardedBuffer::nearest_write(Side side) const {
  const std::vector<float> copy = memory_ ? std::vector<float>() : read_zone(side);
  const std::span<const float> zone = memory_ ? memory_->exposed(side) : copy;
  for (int64_t i = 0; i < std::ssize(zone); i++) {
    if (!same_bits(zone[side == kAfter ? i : std::ssize(zone) - 1 - i], filler_))
      return side == kAfter ? words() + i : -1 - i;
  }
  return std::nullopt;
}

std::optional<Overrun> GuardedBuffer::audit() const {
  if (!watched_) return std::nullopt;
  for (const Side side : {kAfter, kBefore}) {
    if (const std::optional<int64_t> index = nearest_write(side)) return Overrun{true, *index};
  }
  for (const Side side : {kAfter, kBefore}) {
    if (memory_ && memory_->was_touched(side)) return Overrun{false, side == kAfter ? words() : -1};
  }
  return std::nullopt;
}

}  // namespace sgemm
