// The multiply of packed operands on Hopper. One work-item has TMA, the copy engine, fill a ring of
// stages, and the warpgroups multiply from them with wgmma. Work-groups stay for many tiles, so the
// next tile's first stages arrive while this one is stored.
//
// Where only the columns are packed, each warp has its rows fed to it from the caller's matrix, and
// gives their parts to wgmma from its registers.
#define QUADS (COLUMNS / 16)
#define TRAYS (STAGES / STEP_LAYERS - 1)
#include "split/feed.cl"
#include "split/store.cl"
#include "split/wgmma_step.cl"

#define ITEMS (128 * (WARPGROUPS + 1))
// A stage has one layer of the tile's packed rows, then of its columns.
#define STAGE_ROWS (PACKED == 2 ? ROWS : 0)
#define STAGE_LINES (STAGE_ROWS + COLUMNS)
#define STAGE_SIZE (STAGE_LINES * LINE_SIZE)
// The scales have a longer ring of their own, as they are read after their stages are freed.
#define SLOTS ((STAGES + 1) / 2 + 1)

// The copying warpgroup gives its registers to the others, where they need them.
#if WARPGROUPS == 3
#define COPIER_REGISTERS "32"
#define MULTIPLIER_REGISTERS "160"
#elif WARPGROUPS == 2
#define COPIER_REGISTERS "40"
#define MULTIPLIER_REGISTERS "232"
#endif

// Each stage has two barriers: one that the copies complete, and one that the warps release.
typedef struct {
  uint memory;  // the address of stage 0
  uint stage;
  uint phase;  // flips each time round
} Ring;

INLINE uint stage_address(Ring ring) { return ring.memory + ring.stage * (16 * STAGE_SIZE); }
INLINE uint full_barrier(Ring ring) {
  return ring.memory + 16 * (STAGES * STAGE_SIZE + ring.stage);
}
INLINE uint free_barrier(Ring ring) { return full_barrier(ring) + 8; }
INLINE Ring advanced(Ring ring) {
  const bool wraps = ring.stage == STAGES - 1;
  const Ring next = {ring.memory, wraps ? 0 : ring.stage + 1, ring.phase ^ wraps};
  return next;
}
INLINE uint next_slot(uint slot) { return slot == SLOTS - 1 ? 0 : slot + 1; }

INLINE void wait_for(uint barrier_address, uint phase) {
  __asm__ volatile(
      "{.reg .pred done; again: mbarrier.try_wait.parity.shared::cta.b64 done, [%0], %1;"
      "@!done bra again;}" ::"r"(barrier_address),
      "r"(phase)
      : "memory");
}

INLINE void start_bulk_copy(uint to, __global const void* from, uint bytes, Ring ring) {
  __asm__ volatile(
      "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];" ::
          "r"(to),
      "l"(from), "r"(bytes), "r"(full_barrier(ring))
      : "memory");
}

INLINE void copy_pieces(MULTIPLY_PARAMETERS, Ring ring, uint slots_address) {
  const uint lines = packed_lines(s, rows, columns);
  uint slot = 0;
  FOR_EACH_TURN(turn, s, true) {
    const Piece piece = piece_of(s, turn);
    const uint row = packed_row(rows, piece.tile);
    const uint column = packed_column(s, rows, columns, piece.tile);
    const uint end = (piece.first_step + piece.steps) * STEP_LAYERS;
#pragma unroll 1
    for (uint layer = piece.first_step * STEP_LAYERS; layer < end; layer++) {
      const bool with_scales = layer % STEP_LAYERS == 0;
      __global const uint4* from = parts + (ulong)layer * lines * LINE_SIZE;
      wait_for(free_barrier(ring), ring.phase ^ 1);
      __asm__ volatile(
          "mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(full_barrier(ring)),
          "r"(16 * STAGE_SIZE + (with_scales ? 4 * STAGE_LINES : 0))
          : "memory");
      if (PACKED == 2)
        start_bulk_copy(stage_address(ring), from + row * LINE_SIZE, 16 * ROWS * LINE_SIZE, ring);
      start_bulk_copy(stage_address(ring) + 16 * STAGE_ROWS * LINE_SIZE, from + column * LINE_SIZE,
                      16 * COLUMNS * LINE_SIZE, ring);
      if (with_scales) {
        __global const float* step = scales + (ulong)(layer / STEP_LAYERS) * lines;
        const uint to = slots_address + slot * (4 * STAGE_LINES);
        if (PACKED == 2) start_bulk_copy(to, step + row, 4 * ROWS, ring);
        start_bulk_copy(to + 4 * STAGE_ROWS, step + column, 4 * COLUMNS, ring);
        slot = next_slot(slot);
      }
      ring = advanced(ring);
    }
  }
}

// The warpgroups take the tensor cores in turn, so that each scales and adds while another
// multiplies. Left alone they would all do the same at once. Barriers 0 to 3 have other uses.
INLINE void wait_for_turn(uint warpgroup) {
  if (WARPGROUPS > 1) __asm__ volatile("bar.sync %0, 256;" ::"r"(4 + warpgroup) : "memory");
}
INLINE void pass_turn(uint warpgroup) {
  const uint next = warpgroup == WARPGROUPS - 1 ? 0 : warpgroup + 1;
  if (WARPGROUPS > 1) __asm__ volatile("bar.arrive %0, 256;" ::"r"(4 + next) : "memory");
}

// Starts the product of the next two stages into d.
INLINE void start_stages(Ring ring, uint warpgroup, const Fragments* row_parts, float* d) {
  uint a[STEP_LAYERS], b[STEP_LAYERS];
  FOR_EACH(layer, STEP_LAYERS) {
    wait_for(full_barrier(ring), ring.phase);
    a[layer] = stage_address(ring) / 16 + warpgroup * (64 * LINE_SIZE);
    b[layer] = stage_address(ring) / 16 + STAGE_ROWS * LINE_SIZE;
    ring = advanced(ring);
  }
  wait_for_turn(warpgroup);
#if PACKED == 2
  start_described(a, b, d);
#else
  start_fragments(row_parts, b, d);
#endif
  pass_turn(warpgroup);
}

INLINE void finish_stages(Ring* ring, float* d) {
  finish_step(d);
  FOR_EACH(layer, STEP_LAYERS) {
    if (own_lane() == 0)
      __asm__ volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(free_barrier(*ring))
                       : "memory");
    *ring = advanced(*ring);
  }
}

INLINE void warpgroup_barrier(uint warpgroup) {
  __asm__ volatile("bar.sync %0, 128;" ::"r"(1 + warpgroup) : "memory");
}

#if PACKED == 1
// Of the warp's rows, which start at `top` in the tile.
INLINE Feed start_feed(__global const float* Rows, Source rows, Schedule s, int turn, uint top,
                       __local uint4* trays) {
  const Piece piece = piece_of(s, turn);
  Feed feed = open_feed(Rows, rows, piece.tile.product, first_row(piece.tile) + top,
                        piece.first_step, depth_of(s, piece, STEP_DEPTH));
#pragma unroll 1
  for (int step = 0; step < TRAYS; step++) {
    fill_tray(&feed, tray_of(trays, step), ROWS_ALONG_K, ROWS_ALIGNED);
    close_copies();
  }
  return feed;
}

// Returns the scales of the lane's rows.
INLINE float2 split_rows(Feed* feed, __local float* tray, float lossy_below, Fragments* parts) {
  Block block;
  wait_for_trays();
  empty_tray(tray, ROWS_ALONG_K, &block);
  warp_barrier();
  fill_tray(feed, tray, ROWS_ALONG_K, ROWS_ALIGNED);
  close_copies();
  const float2 scales = split_block(&block, lossy_below, false, parts);
  complete_fragments(parts);
  return scales;
}
#endif

INLINE void multiply_pieces(MULTIPLY_PARAMETERS, Ring ring, uint warpgroup,
                            __local const float* slots, __local uint4* all_trays,
                            __local Bound* column_bounds) {
  const uint item = get_local_id(0);
  const uint warp = same_in_warp(item / 32), top = warp * BLOCK_LINES;
  uint slot = 0;
#if PACKED == 1
  __local uint4* trays = all_trays + warp * RING_SIZE;
  Feed feed = start_feed(Rows, rows, s, 2 * get_group_id(0), top, trays);
#endif
  if (warpgroup == WARPGROUPS - 1) pass_turn(warpgroup);
  FOR_EACH_TURN(turn, s, true) {
    const Piece piece = piece_of(s, turn);
    Sums sums;
    clear_sums(&sums);
    Bound column_bound = 0.0f;
#pragma unroll 1
    for (uint step = 0; step < piece.steps; step++) {
      __local const float* step_scales = slots + slot * STAGE_LINES;
      Fragments row_parts;
      float d[8 * QUADS];
#if PACKED == 1
      const float2 row_scales =
          split_rows(&feed, tray_of(trays, step), tolerance.lossy_below, &row_parts);
#endif
      start_stages(ring, warpgroup, &row_parts, d);
#if PACKED == 2
      const float2 row_scales = ((__local const float2*)step_scales)[item / 4];
#endif
      const bool shared = have_shared_scales(step_scales + STAGE_ROWS);
      column_bound = with_step(column_bound, step_scales[STAGE_ROWS + item % COLUMNS]);
      finish_stages(&ring, d);
      add_products(&sums, d, row_scales, step_scales + STAGE_ROWS, shared);
      slot = next_slot(slot);
    }
#if PACKED == 1
    const int next = next_turn(s, turn);
    if (is_turn(s, next)) feed = start_feed(Rows, rows, s, next, top, trays);
#endif
    warpgroup_barrier(warpgroup);
    if (item % 128 < COLUMNS) column_bounds[item % 128] = column_bound;
    warpgroup_barrier(warpgroup);
    store_sums(MULTIPLY_ARGUMENTS, piece, top, 0, &sums, column_bounds);
  }
  if (warpgroup == 0) wait_for_turn(warpgroup);
}

__kernel GROUP_OF(ITEMS) void multiply(MULTIPLY_PARAMETERS) {
  __local uint4 memory[STAGES * (STAGE_SIZE + 1)] __attribute__((aligned(128)));
  __local float4 slots[SLOTS * STAGE_LINES / 4];
  __local uint4 trays[PACKED == 1 ? 4 * WARPGROUPS * RING_SIZE : 1] __attribute__((aligned(128)));
  __local float4 bound_pairs[WARPGROUPS][COLUMNS / 2];
  const uint item = get_local_id(0);
  const Ring ring = {(uint)(size_t)memory, 0, 0};
  const bool wanted = takes_tensor_cores(verdict, bank, first_panel);
  if (item < STAGES) {
    const Ring own = {ring.memory, item, 0};
    __asm__ volatile("mbarrier.init.shared::cta.b64 [%0], 1;" ::"r"(full_barrier(own)) : "memory");
    __asm__ volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(free_barrier(own)),
                     "r"(4 * WARPGROUPS)
                     : "memory");
    __asm__ volatile("fence.proxy.async.shared::cta;" ::: "memory");
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (!wanted) return;

  const uint warpgroup = own_warpgroup();
  if (warpgroup == WARPGROUPS) {
#if WARPGROUPS > 1
    __asm__ volatile(SM_90A "setmaxnreg.dec.sync.aligned.u32 " COPIER_REGISTERS ";\n");
#endif
    if (item % 128 == 0) copy_pieces(MULTIPLY_ARGUMENTS, ring, (uint)(size_t)slots);
  } else {
#if WARPGROUPS > 1
    __asm__ volatile(SM_90A "setmaxnreg.inc.sync.aligned.u32 " MULTIPLIER_REGISTERS ";\n");
#endif
    multiply_pieces(MULTIPLY_ARGUMENTS, ring, warpgroup, (__local const float*)slots, trays,
                    (__local Bound*)bound_pairs[warpgroup]);
  }
}
