// A right kernel, and the faults that `sgemm selftest` expects the guards to find in it.
#define FAULT 0

__kernel void sgemm(__global float* A, __global const float* B, __global float* C, int M, int N,
                    int K) {
  const int row = get_global_id(1), column = get_global_id(0);
  if (row >= M || column >= N) return;
  const bool is_last = row == M - 1 && column == N - 1;
  float sum = 0.0f;
  for (int k = 0; k < K - (FAULT == 1 && is_last); k++) sum += A[row * K + k] * B[k * N + column];
  C[row * N + column] = sum;
  if (FAULT == 2 && is_last) C[M * N] = sum;
  if (FAULT == 3 && is_last) A[M * K - 1] += 1.0f;
  if (FAULT == 4 && is_last) C[0] += ((volatile __global float*)A)[M * K] == 0.5f;
}
