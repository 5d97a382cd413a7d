#pragma once

#include <cstdint>

#include "base/problem.h"
#include "engine/device/opencl.h"

namespace sgemm {

// `Update` of kernels/common/output.cl.
struct KernelUpdate {
  Strides strides;
  cl_float alpha = 1;
  cl_float beta = 0;
  cl_int aligned = 0;
  cl_int padding = 0;
};
// Drivers differ on whether the size of an argument takes in its tail padding, so it has none.
static_assert(sizeof(KernelUpdate) == sizeof(Strides) + 4 * sizeof(cl_int));

// A matrix in a buffer.
struct Operand {
  cl::Buffer buffer;
  Strides strides;
  bool along_k = false;        // for A and B: neighbours in memory are neighbours along K
  bool buffer_aligned = true;  // one over the host's own memory may not be

  // Whether each run of neighbours starts on a 16-byte boundary.
  bool aligned(int64_t batch) const {
    return buffer_aligned && strides.offset % 4 == 0 && strides.leading % 4 == 0 &&
           (batch == 1 || strides.batch % 4 == 0);
  }
  // For A or B, with so many `lines`: whether each vector is whole, and can be moved as a float4.
  bool has_aligned_vectors(int64_t batch, int64_t lines) const {
    return aligned(batch) && (along_k || lines % 4 == 0);
  }
};

// A Problem as the kernels see it: C is row-major, and transposes have become strides.
struct Product {
  Shape shape;
  float alpha = 1;
  float beta = 0;
  Operand a;
  Operand b;
  Operand c;

  KernelUpdate update() const { return {c.strides, alpha, beta, cl_int{c.aligned(shape.batch)}}; }
};

// For a problem that has passed check_arguments.
Product make_product(const Problem& problem, const cl::Buffer& a, const cl::Buffer& b,
                     const cl::Buffer& c);

}  // namespace sgemm
