// How often an NVIDIA SM can issue one instruction, by its own clock. There is a work-group for
// each SM. Every input is 1, so each sum ends at a known count.
//
// The file that includes this one gives SUMS, and run_rounds. The host sets ITEMS, the work-items
// in a group.

#define HALF_ONES 0x3c003c00
#define OPERAND_WORDS 1024

typedef struct {
  ulong cycles;
  ulong sm;
} Reading;

INLINE ulong read_clock(void) {
  ulong cycles;
  __asm__ volatile("mov.u64 %0, %%clock64;" : "=l"(cycles)::"memory");
  return cycles;
}

__kernel GROUP_OF(ITEMS) void issue(__global uint* totals, int rounds, float one,
                                    __global Reading* readings) {
  __local uint operands[OPERAND_WORDS] __attribute__((aligned(128)));
  __local ulong starts[ITEMS / 32], stops[ITEMS / 32];
  const uint item = get_local_id(0);
  const uint ones = HALF_ONES * (uint)one;
  for (uint i = item; i < OPERAND_WORDS; i += ITEMS) operands[i] = ones;
  float sums[SUMS];
  FOR_EACH(i, SUMS) sums[i] = one * i;
  barrier(CLK_LOCAL_MEM_FENCE);

  const ulong start = read_clock();
  run_rounds(sums, rounds, one, ones, operands);
  uint total = 0;
  FOR_EACH(i, SUMS) total += (uint)sums[i] - i;
  totals[get_global_id(0)] = total;
  barrier(CLK_LOCAL_MEM_FENCE);
  const ulong stop = read_clock();

  // Warps take turns, so the SM's time runs from its first start to its last stop.
  starts[item / 32] = start;
  stops[item / 32] = stop;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (item != 0) return;
  ulong first = start, last = stop;
  FOR_EACH(warp, ITEMS / 32) {
    first = min(first, starts[warp]);
    last = max(last, stops[warp]);
  }
  uint sm;
  __asm__ volatile("mov.u32 %0, %%smid;" : "=r"(sm));
  const Reading reading = {last - first, sm};
  readings[get_group_id(0)] = reading;
}
