// A round is four wgmma.m64n128k16 of a warpgroup, with FP16 inputs from local memory and FP32
// sums.
#define COLUMNS 128
#define SUMS (COLUMNS / 2)

#include "common/basics.cl"
#include "common/wgmma.cl"

INLINE void run_rounds(float sums[SUMS], int rounds, float one, uint ones, __local uint* operands) {
  // In units of 16 bytes: the next 8 depths are 8 further on, and the next 8 lines 16.
  const ulong lines = upsample(16u, (8u << 16) + (uint)(size_t)operands / 16);
  FENCE_ASYNC_PROXY();
  barrier(CLK_LOCAL_MEM_FENCE);
  __asm__ volatile(SM_90A "wgmma.fence.sync.aligned;\n" : OPERANDS(sums)::"memory");
#pragma unroll 1
  for (int round = 0; round < rounds; round += 4) {
    FOR_EACH(i, 16) WGMMA_SS(sums, lines, lines, "1");
    WGMMA_COMMIT();
  }
  WGMMA_WAIT(sums);
}

#include "probes/issue.cl"
