#pragma once

#include "engine/gemm/gemm_call.h"
#include "engine/model/plan.h"

namespace sgemm {

// `Source` of kernels/split/layout.cl.
struct KernelSource {
  cl_long offset, line_stride, depth_stride, batch_stride;
  cl_int extent, padded, along_k, aligned;
};

// `Tolerance` of kernels/split/certificate.cl.
struct KernelTolerance {
  cl_float lossy_below, need_per_loss;
};

// A and B as the kernels of `split` take them: one gives a tile its rows, and the other its
// columns.
struct SplitOperands {
  SplitOperands(const Product& product, const KernelPlan& plan);

  const cl::Buffer& row_buffer;
  const cl::Buffer& column_buffer;
  KernelSource rows;
  KernelSource columns;
  KernelTolerance tolerance;
};

// What kernels/split/layout.cl describes. Both are null if nothing is packed.
struct Packed {
  cl::Buffer parts;
  cl::Buffer scales;
};

// The workspace that packing takes with these parameters.
int64_t packing_bytes(const Shape& shape, const Variables& parameters);
// Whether the kernels can count the lines and depths of this shape in 32 bits.
bool can_pack(const Shape& shape, const Variables& parameters);

// Packs the operands that the plan asks for, and tries the certificate on a sample.
Packed enqueue_packing(const Call& call, const Shape& shape, const SplitOperands& operands,
                       const KernelPlan& plan, bool emulated, const cl::Buffer& status);

}  // namespace sgemm
