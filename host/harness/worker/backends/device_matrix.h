#pragma once

#include <memory>
#include <span>
#include <vector>

#include "engine/device/opencl.h"
#include "harness/worker/backends/transfer_buffer.h"
#include "harness/worker/linux/guarded_matrix.h"
#include "harness/worker/protocol.h"

namespace sgemm {

// A, B or C as an OpenCL kernel gets it: the host's guarded memory itself, or a copy between red
// zones; transposed if the kernel wants it by columns.
class DeviceMatrix {
 public:
  // With `sliced`, each product of the batch gets a buffer of its own.
  DeviceMatrix(cl::CommandQueue queue, Matrix matrix, std::span<float> shared, const Load& load,
               bool sliced);

  const cl::Buffer& buffer(size_t slice = 0) const {
    return transfer_buffers_.empty() ? slices_[slice] : transfer_buffers_[slice]->buffer();
  }
  size_t slices() const { return slices_.size(); }

  // These return the time that the copy took, or 0 if there was none.
  double upload();
  double download();

  void fill(float value);
  // Throws an `unsafe` KernelFault if an input or a red zone has changed.
  void audit() const;

  // From now on the kernel gets TransferBuffers of that mode, which have no guards.
  void use_transfer_mode(TransferMode mode);
  // Returns the time taken to open the buffers, without the time taken to write the data.
  double write_to_transfer_buffers();
  void send();
  // Where the host can read each slice, until take_results has copied them.
  std::vector<const void*> fetch();
  void take_results(const std::vector<const void*>& results);

 private:
  std::span<float> host_slice(size_t slice) const;
  void audit_range(int64_t first, int64_t count, const float* expected, size_t slice) const;

  cl::CommandQueue queue_;
  Matrix matrix_;
  Shape shape_;
  std::span<float> shared_;
  std::unique_ptr<GuardedMatrix> transposed_;
  std::span<float> host_;  // whichever of those two the kernel's data comes from
  int64_t slice_floats_;
  // For a copy: a red zone, the slices `pitch_` floats apart, and another red zone.
  cl::Buffer whole_;
  int64_t red_zone_floats_ = 0;
  int64_t pitch_ = 0;
  std::vector<cl::Buffer> slices_;
  std::vector<std::unique_ptr<TransferBuffer>> transfer_buffers_;
};

}  // namespace sgemm
