// A round is four independent mma.sync.m16n8k16, with FP16 inputs and FP32 sums.
#include "common/basics.cl"

#define SUMS 16

INLINE void run_rounds(float sums[SUMS], int rounds, float one, uint ones, __local uint* operands) {
#pragma unroll 16
  for (int round = 0; round < rounds; round++) {
    FOR_EACH(i, 4) {
      float* d = sums + 4 * i;
      __asm__ volatile(
          "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
          "{%0,%1,%2,%3}, {%4,%4,%4,%4}, {%4,%4}, {%0,%1,%2,%3};"
          : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
          : "r"(ones));
    }
  }
}

#include "probes/issue.cl"
