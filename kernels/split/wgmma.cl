// The multiply of `split` on Hopper. One work-item has the copy engine fill a ring of stages, and
// the warpgroups multiply from them with wgmma. Work-groups stay for many tiles, so the next
// tile's first stages arrive while this one is stored.
#include "common/wgmma.cl"
#include "split/tile.cl"

#define ITEMS (128 * (WARPGROUPS + 1))
#define SUMS (COLUMNS / 2)

// The copying warpgroup gives its registers to the others, where they need them.
#if WARPGROUPS == 3
#define COPIER_REGISTERS "32"
#define MULTIPLIER_REGISTERS "160"
#elif WARPGROUPS == 2
#define COPIER_REGISTERS "40"
#define MULTIPLIER_REGISTERS "232"
#endif

// Tells wgmma where 16 depths of a part start, and the distances to the next chunk and the next
// 8 lines. Addresses are in chunks.
INLINE ulong descriptor(uint lines, int part, int chunk) {
  const uint next_chunk = CHUNK_AT(0, HIGH, 1), next_lines = CHUNK_AT(8, HIGH, 0);
  return upsample(next_lines, (next_chunk << 16) + lines + CHUNK_AT(0, part, chunk));
}

// Each stage has two barriers: one that the copies complete, and one that the warps release.
typedef struct {
  uint memory;  // the address of stage 0
  uint stage;
  uint lap;  // odd or even
} Ring;

INLINE uint stage_address(Ring ring) { return ring.memory + ring.stage * (16 * STAGE_SIZE); }
INLINE uint full_barrier(Ring ring) {
  return ring.memory + 16 * (STAGES * STAGE_SIZE + ring.stage);
}
INLINE uint free_barrier(Ring ring) { return full_barrier(ring) + 8; }
INLINE Ring advanced(Ring ring) {
  const bool wraps = ring.stage == STAGES - 1;
  const Ring next = {ring.memory, wraps ? 0 : ring.stage + 1, ring.lap ^ wraps};
  return next;
}

INLINE void wait_for(uint barrier_address, uint lap) {
  __asm__ volatile(
      "{.reg .pred done; again: mbarrier.try_wait.parity.shared::cta.b64 done, [%0], %1;"
      "@!done bra again;}" ::"r"(barrier_address),
      "r"(lap)
      : "memory");
}

INLINE void start_copy(uint to, __global const uint4* from, uint chunks, uint barrier_address) {
  __asm__ volatile(
      "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];" ::
          "r"(to),
      "l"(from), "r"(16 * chunks), "r"(barrier_address)
      : "memory");
}

INLINE void copy_pieces(__global const uint4* packed, Schedule s, Ring ring) {
  FOR_EACH_TURN(turn, s, true) {
    const Piece piece = piece_of(s, turn);
    __global const uint4* layer = packed + piece.first_step * STEP_LAYERS * layer_size(s);
    const uint a = first_row(s, piece.tile) * LINE_SIZE;
    const uint b = first_column(s, piece.tile) * LINE_SIZE;
#pragma unroll 1
    for (int left = piece.steps * STEP_LAYERS; left > 0; left--) {
      wait_for(free_barrier(ring), ring.lap ^ 1);
      __asm__ volatile(
          "mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(full_barrier(ring)),
          "r"(16 * STAGE_SIZE)
          : "memory");
      start_copy(stage_address(ring), layer + a, A_SIZE, full_barrier(ring));
      start_copy(stage_address(ring) + 16 * A_SIZE, layer + b, B_SIZE, full_barrier(ring));
      layer += layer_size(s);
      ring = advanced(ring);
    }
  }
}

// Leaves the product of the next two stages in d, and frees them.
INLINE void multiply_step(Ring* ring, uint warpgroup, float d[SUMS]) {
  uint a[STEP_LAYERS], b[STEP_LAYERS], free_barriers[STEP_LAYERS];
  FOR_EACH(layer, STEP_LAYERS) {
    wait_for(full_barrier(*ring), ring->lap);
    a[layer] = stage_address(*ring) / 16 + warpgroup * (64 * LINE_SIZE);
    b[layer] = stage_address(*ring) / 16 + A_SIZE;
    free_barriers[layer] = free_barrier(*ring);
    *ring = advanced(*ring);
  }
#define A_PART(part, i) descriptor(a[(i) / 2], part, (i) % 2 * 2)
#define B_PART(part, i) descriptor(b[(i) / 2], part, (i) % 2 * 2)
  __asm__ volatile(SM_90A "wgmma.fence.sync.aligned;\n" : OPERANDS(d)::"memory");
  WGMMA(d, A_PART(LOW, 0), B_PART(HIGH, 0), "0");
  FOR_EACH(i, 2 * STEP_LAYERS) {
    if (i > 0) WGMMA(d, A_PART(LOW, i), B_PART(HIGH, i), "1");
    WGMMA(d, A_PART(HIGH, i), B_PART(LOW, i), "1");
  }
  FOR_EACH(i, 2 * STEP_LAYERS) WGMMA(d, A_PART(HIGH, i), B_PART(HIGH, i), "1");
  __asm__ volatile(SM_90A "wgmma.commit_group.sync.aligned;\n" ::: "memory");
  __asm__ volatile(SM_90A "wgmma.wait_group.sync.aligned 0;\n" : OPERANDS(d)::"memory");
  if (get_local_id(0) % 32 != 0) return;
  FOR_EACH(layer, STEP_LAYERS) {
    __asm__ volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(free_barriers[layer])
                     : "memory");
  }
}

__kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1))) void multiply(
    __global const uint4* restrict packed, __global const float* restrict scales,
    __global Verdict* verdict, int bank, __global float* C, Update update, __global float* partials,
    Schedule s) {
  __local uint4 memory[STAGES * (STAGE_SIZE + 1)] __attribute__((aligned(128)));
  if (!takes_tensor_route(verdict, bank, s.k)) return;

  const uint item = get_local_id(0);
  Ring ring = {(uint)(size_t)memory, 0, 0};
  if (item < STAGES) {
    const Ring own = {ring.memory, item, 0};
    __asm__ volatile("mbarrier.init.shared::cta.b64 [%0], 1;" ::"r"(full_barrier(own)) : "memory");
    __asm__ volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(free_barrier(own)),
                     "r"(4 * WARPGROUPS)
                     : "memory");
    __asm__ volatile("fence.proxy.async.shared::cta;" ::: "memory");
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  // A shuffle shows the assembler that this is the same throughout a warp, as descriptors must be.
  uint warpgroup;
  __asm__ volatile("shfl.sync.idx.b32 %0, %1, 0, 31, -1;" : "=r"(warpgroup) : "r"(item / 128));
  if (warpgroup == WARPGROUPS) {
#if WARPGROUPS > 1
    __asm__ volatile(SM_90A "setmaxnreg.dec.sync.aligned.u32 " COPIER_REGISTERS ";\n");
#endif
    if (item % 128 == 0) copy_pieces(packed, s, ring);
  } else {
#if WARPGROUPS > 1
    __asm__ volatile(SM_90A "setmaxnreg.inc.sync.aligned.u32 " MULTIPLIER_REGISTERS ";\n");
#endif
    FOR_EACH_TURN(turn, s, true) {
      const Piece piece = piece_of(s, turn);
      float d[SUMS], sums[SUMS];
      FOR_EACH(i, SUMS) d[i] = sums[i] = 0.0f;
#pragma unroll 1
      for (int left = piece.steps; left > 0; left--) {
        multiply_step(&ring, warpgroup, d);
        FOR_EACH(i, SUMS) sums[i] += d[i];
      }
      const Output output = output_of(s, piece, C, update, partials);
      FOR_EACH(lower, 2) {
        store_pairs(s, piece.tile, output, scales, item / 32 * 16 + lower * 8 + item % 32 / 4,
                    item % 4 * 2, sums + 2 * lower, COLUMNS / 8);
      }
    }
  }
}
