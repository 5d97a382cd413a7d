#pragma once

#include <string_view>

#include "engine/device/opencl.h"

namespace sgemm {

constexpr std::string_view kOclgrindDevice = "Oclgrind Simulator";

inline bool is_oclgrind(const cl::Device& device) {
  return device.getInfo<CL_DEVICE_NAME>() == kOclgrindDevice;
}

// Oclgrind takes a buffer that lies in the host's memory, or that was filled, for uninitialised
// until it has been mapped for writing.
inline void show_contents_to_oclgrind(const cl::CommandQueue& queue, const cl::Buffer& buffer) {
  if (!is_oclgrind(queue.getInfo<CL_QUEUE_DEVICE>())) return;
  queue.enqueueUnmapMemObject(buffer, queue.enqueueMapBuffer(buffer, CL_TRUE, CL_MAP_WRITE, 0,
                                                             buffer.getInfo<CL_MEM_SIZE>()));
}

}  // namespace sgemm
