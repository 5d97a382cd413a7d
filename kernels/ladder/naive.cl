// Step 1: the definition. Each work-item computes one element of C = A * B.
//
// A is M x K, B is K x N and C is M x N, all row-major. Every product reads two floats from global
// memory, so the memory system sets the speed and the arithmetic units mostly wait.

// The side of a work-group. Only the launch in naive.toml uses it: any local size is right.
#define GROUP 16

__kernel void sgemm(__global const float* A, __global const float* B, __global float* C, int M,
                    int N, int K) {
  // Dimension 0 varies fastest. With columns on it, neighbouring work-items read neighbouring
  // floats of B, which a GPU merges into one access. size_t keeps row * K from overflowing.
  const size_t column = get_global_id(0);
  const size_t row = get_global_id(1);

  // The launch is rounded up to whole work-groups, so some work-items lie outside C.
  if (row >= M || column >= N) return;

  float sum = 0.0f;
  for (size_t k = 0; k < K; k++) sum += A[row * K + k] * B[k * N + column];
  C[row * N + column] = sum;
}
