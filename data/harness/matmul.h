// Host code defines one of these sets. They are not declared, so that it may be C or C++, and may
// take A and B with or without const. This file is also mat_mul.h.
//
//   void matmul_initialize(int M, int N, int K);
//   void matmul(const float *A, const float *B, float *C, int M, int N, int K);
//   void matmul_finalize(void);
//
//   void mat_mul_init(float *A, float *B, float *C, int M, int N, int K);
//   void mat_mul(float *A, float *B, float *C, int M, int N, int K);
//   void mat_mul_final(float *A, float *B, float *C, int M, int N, int K);
#pragma once

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
