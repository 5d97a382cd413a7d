// Loads and stores vectors. In the GPU kernels, a vector is a float4: four neighbours in memory.
#include "common/basics.cl"

// Returns the first `count` floats at `from`, then zeros.
INLINE float4 load_some(__global const float* from, int count) {
  return (float4)(count > 0 ? from[0] : 0.0f, count > 1 ? from[1] : 0.0f,
                  count > 2 ? from[2] : 0.0f, count > 3 ? from[3] : 0.0f);
}

// Writes the first `count` floats of a vector of C. With beta = 0, C is not read.
INLINE void update_vector(__global float* to, float4 value, float beta, int count, bool aligned) {
  if (aligned && count >= 4) {
    if (beta != 0.0f) value += beta * *(__global const float4*)to;
    *(__global float4*)to = value;
    return;
  }
  if (beta != 0.0f) value += beta * load_some(to, count);
  if (count > 0) to[0] = value.x;
  if (count > 1) to[1] = value.y;
  if (count > 2) to[2] = value.z;
  if (count > 3) to[3] = value.w;
}
