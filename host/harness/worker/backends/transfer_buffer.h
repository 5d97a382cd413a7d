#pragma once

#include <memory>

#include "engine/device/opencl.h"
#include "harness/worker/transfer_mode.h"

namespace sgemm {

// A block of data that goes to a kernel and back in one TransferMode. Making it allocates, and
// destroying it frees. The queue keeps its order, and the caller finishes it to end a phase.
class TransferBuffer {
 public:
  virtual ~TransferBuffer() = default;

  // Where the host is to write all of the data.
  virtual void* open() = 0;
  // Hands the written data to the device.
  virtual void send() = 0;
  // What a kernel takes as its argument, after send().
  virtual const cl::Buffer& buffer() = 0;
  virtual void set_as_argument(cl::Kernel& kernel, cl_uint index) {
    kernel.setArg(index, buffer());
  }
  // Where the host may read the data, until close().
  virtual const void* fetch() = 0;
  virtual void close() {}
};

// Throws an `unsupported` KernelFault for a mode that the device lacks. TransferMode::host has no
// device buffer.
std::unique_ptr<TransferBuffer> make_transfer_buffer(TransferMode mode,
                                                     const cl::CommandQueue& queue, size_t bytes);

}  // namespace sgemm
