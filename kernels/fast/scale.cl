// C = beta * C: all that is left of a product whose alpha or K is zero. With beta = 0, C is not
// read.

__kernel void scale(__global float* C, long offset, long stride, long batch_stride, long M, long N,
                    float beta) {
  const long element = get_global_id(0);
  if (element >= M * N) return;
  __global float* c =
      C + offset + get_global_id(1) * batch_stride + element / N * stride + element % N;
  *c = beta == 0.0f ? 0.0f : beta * *c;
}
