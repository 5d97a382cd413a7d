#pragma once

#include <sgemm/sgemm.h>

namespace sgemm {

// The arguments of cblas_sgemm.
struct BlasCall {
  sgemm_layout layout;
  sgemm_transpose transpose_a, transpose_b;
  int m, n, k;
  float alpha;
  const float* a;
  int lda;
  const float* b;
  int ldb;
  float beta;
  float* c;
  int ldc;

  // The place in that list, from 1, of the first that BLAS does not allow; or 0.
  int first_bad_argument() const;
};

// Slowly, for when there is neither a device nor another BLAS.
void multiply_by_loops(const BlasCall& call);

}  // namespace sgemm
