// Kernels that each strain one part of a device, and do nothing else. All of their results are
// known, so that the host can tell that the work was done.
//
// Set by the host:
//   WIDTH    32-bit elements that an instruction should take: a vector register's, or 4 on a GPU
//   ON_CPU   1 where a work-item is a thread, which wants long runs of memory to itself
//   CHAINS   independent sums, enough to cover an FMA's latency
#include "common/basics.cl"

#define STREAMS 4
#define LOCAL_WORDS 4096

typedef JOIN(float, WIDTH) Floats;
typedef JOIN(uint, WIDTH) Words;

INLINE uint total_of(Words words) {
  uint total = 0;
  FOR_EACH(i, WIDTH) total += ((const uint*)&words)[i];
  return total;
}

// Each work-item adds 1 to each of its elements `rounds` times. The compiler cannot know what `one`
// and `zeros` hold, so it can spare no element its work.
__kernel void multiply_add(__global uint* totals, int rounds, float one,
                           __global const float* zeros) {
  Floats sums[CHAINS];
  FOR_EACH(i, CHAINS) sums[i] = *(__global const Floats*)zeros + (float)i;
#pragma unroll 1
  for (int round = 0; round < rounds; round += 32) {
    FOR_EACH(step, 32) {
      FOR_EACH(i, CHAINS) sums[i] = sums[i] * one + one;
    }
  }
  Words total = 0;
  FOR_EACH(i, CHAINS) total += JOIN(convert_uint, WIDTH)(sums[i]) - i;
  totals[get_global_id(0)] = total_of(total);
}

__kernel void fill_with_ones(__global Words* words) { words[get_global_id(0)] = 1; }

// Each work-item adds up `rounds` vectors.
__kernel void read_global(__global uint* totals, int rounds, __global const Words* words) {
  const size_t items = ON_CPU ? 1 : get_local_size(0);
  __global const Words* own = words + get_group_id(0) * items * rounds + get_local_id(0);
  const size_t part = items * (rounds / STREAMS);
  Words total = 0;
  for (size_t at = 0; at < part; at += items) {
    FOR_EACH(stream, STREAMS) total += own[stream * part + at];
  }
  totals[get_global_id(0)] = total_of(total);
}

// Each work-item adds up `rounds` vectors.
__kernel void read_local(__global uint* totals, int rounds) {
  __local Words memory[LOCAL_WORDS / WIDTH];
  for (int i = get_local_id(0); i < LOCAL_WORDS / WIDTH; i += get_local_size(0)) memory[i] = 1;
  barrier(CLK_LOCAL_MEM_FENCE);
  volatile __local const Words* own = memory + get_local_id(0) % 32;
  Words sums[STREAMS] = {0};
#pragma unroll 1
  for (int round = 0; round < rounds; round += 16) {
    FOR_EACH(i, 16) sums[i % STREAMS] += own[ON_CPU ? i : 32 * i];
  }
  FOR_EACH(i, STREAMS - 1) sums[0] += sums[i + 1];
  totals[get_global_id(0)] = total_of(sums[0]);
}

__kernel void do_nothing(void) {}
