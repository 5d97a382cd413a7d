#pragma once

#include <clblast.h>

#include <cstddef>

namespace sgemm {

// A strided batch as CLBlast's functions take it.
struct ClblastCall {
  struct Matrix {
    cl_mem buffer;
    size_t offset, leading;
    size_t stride = 0;
  };

  clblast::Layout layout;
  clblast::Transpose transpose_a, transpose_b;
  size_t m, n, k;
  float alpha;
  Matrix a, b;
  float beta;
  Matrix c;
  size_t batch = 1;
};

// What sets each product of GemmBatched apart, in arrays of `batch` values.
struct ClblastEntries {
  const float *alphas, *betas;
  const size_t *a_offsets, *b_offsets, *c_offsets;

  // Whether they are one strided batch.
  bool are_regular(size_t batch) const;
};

// These refuse what CLBlast refuses, with its status codes.
clblast::StatusCode serve(const ClblastCall& call, cl_command_queue* queue, cl_event* event);
// The scalars, offsets and strides of `call` are not used.
clblast::StatusCode serve(const ClblastCall& call, const ClblastEntries& entries,
                          cl_command_queue* queue, cl_event* event);

}  // namespace sgemm
