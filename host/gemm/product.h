#pragma once

#include <cstdint>
#include <vector>

#include "core/problem.h"
#include "device/opencl.h"

namespace sgemm {

using Events = std::vector<cl::Event>;

// A matrix in a buffer, in the types that the kernels take.
struct Operand {
  cl::Buffer buffer;
  cl_long offset = 0;
  cl_long stride = 0;
  cl_long batch_stride = 0;
  bool along_k = false;  // for A and B: neighbours in memory are neighbours along K
};

// A Problem as the kernels see it: C is row-major, and transposes have become strides.
struct Product {
  Shape shape;
  float alpha = 1;
  float beta = 0;
  Operand a;
  Operand b;
  Operand c;

  bool empty() const { return shape.m == 0 || shape.n == 0 || shape.batch == 0; }
  bool only_scales_c() const { return shape.k == 0 || alpha == 0; }
};

// Throws InputError for a bad size or stride, or a buffer that is too short.
Product make_product(const Problem& problem, const cl::Buffer& a, const cl::Buffer& b,
                     const cl::Buffer& c);

// `count` products of a batch, from the `first` on.
Product batch_part(Product product, int64_t first, int64_t count);

}  // namespace sgemm
