// A round is 16 independent FMAs.
#include "common/basics.cl"

#define SUMS 16

INLINE void run_rounds(float sums[SUMS], int rounds, float one, uint ones, __local uint* operands) {
#pragma unroll 32
  for (int round = 0; round < rounds; round++) {
    FOR_EACH(i, SUMS) __asm__ volatile("fma.rn.f32 %0, %0, %1, %1;" : "+f"(sums[i]) : "f"(one));
  }
}

#include "probes/issue.cl"
