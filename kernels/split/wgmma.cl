// The multiply of packed operands on Hopper. tile.cl has a drawing and the parameters.
//
// The kernel is warp-specialised: a producer has TMA fill a ring of stages, and consumer warpgroups
// multiply from them with wgmma. It is also persistent, so the next tile's first stages arrive
// during this one's epilogue. Where only the columns are packed, each consumer warp loads its rows
// through staging buffers, and gives wgmma their fragments from its registers.
#define ROW_VECTORS (COLUMNS / 16)
#define STAGING_BUFFERS (STAGES / K_BLOCK_LAYERS - 1)
#include "split/epilogue.cl"
#include "split/staging.cl"
#include "split/wgmma_k_block.cl"

#define ITEMS (128 * (WARPGROUPS + 1))
// A stage has one layer of the tile's packed rows, then of its columns.
#define STAGE_ROWS (PACKED == 2 ? ROWS : 0)
#define STAGE_LINES (STAGE_ROWS + COLUMNS)
#define STAGE_SIZE (STAGE_LINES * LINE_SIZE)
// The scales have a longer ring of their own, as they are read after their stages are released.
#define SCALE_STAGES ((STAGES + 1) / 2 + 1)

// The producer warpgroup gives its registers to the consumers, where they need them.
#if WARPGROUPS == 3
#define PRODUCER_REGISTERS "32"
#define CONSUMER_REGISTERS "160"
#else
#define PRODUCER_REGISTERS "40"
#define CONSUMER_REGISTERS "232"
#endif
#define SETMAXNREG(way, count) \
  if (WARPGROUPS > 1) __asm__ volatile(SM_90A "setmaxnreg." way ".sync.aligned.u32 " count ";\n")

// Each stage has two mbarriers. TMA completes the "full" one, for which the consumers wait. They
// arrive at the "empty" one, for which the producer waits.
typedef struct {
  uint memory;  // the address of stage 0
  uint stage;
  uint phase;  // of the mbarriers; it flips each time the ring wraps
} Pipeline;

INLINE uint stage_address(Pipeline pipeline) {
  return pipeline.memory + pipeline.stage * (16 * STAGE_SIZE);
}
INLINE uint full_mbarrier(Pipeline pipeline) {
  return pipeline.memory + 16 * (STAGES * STAGE_SIZE + pipeline.stage);
}
INLINE uint empty_mbarrier(Pipeline pipeline) { return full_mbarrier(pipeline) + 8; }
INLINE Pipeline advanced(Pipeline pipeline) {
  const bool wraps = pipeline.stage == STAGES - 1;
  const Pipeline next = {pipeline.memory, wraps ? 0 : pipeline.stage + 1, pipeline.phase ^ wraps};
  return next;
}
INLINE uint next_scale_stage(uint scale_stage) {
  return scale_stage == SCALE_STAGES - 1 ? 0 : scale_stage + 1;
}

INLINE void mbarrier_wait(uint mbarrier, uint phase) {
  __asm__ volatile(
      "{.reg .pred done; again: mbarrier.try_wait.parity.shared::cta.b64 done, [%0], %1;"
      "@!done bra again;}" ::"r"(mbarrier),
      "r"(phase)
      : "memory");
}

INLINE void tma_load(uint to, __global const void* from, uint bytes, Pipeline pipeline) {
  __asm__ volatile(
      "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];" ::
          "r"(to),
      "l"(from), "r"(bytes), "r"(full_mbarrier(pipeline))
      : "memory");
}

INLINE void produce(MULTIPLY_PARAMETERS, Pipeline pipeline, uint scales_address) {
  const uint lines = packed_lines(s, rows, columns);
  uint scale_stage = 0;
  FOR_EACH_UNIT(unit_id, s, true) {
    const WorkUnit unit = work_unit(s, unit_id);
    const uint row = packed_row(rows, unit.tile);
    const uint column = packed_column(s, rows, columns, unit.tile);
    const uint end = (unit.first_k_block + unit.k_blocks) * K_BLOCK_LAYERS;
#pragma unroll 1
    for (uint layer = unit.first_k_block * K_BLOCK_LAYERS; layer < end; layer++) {
      const bool with_scales = layer % K_BLOCK_LAYERS == 0;
      __global const uint4* from = parts + (ulong)layer * lines * LINE_SIZE;
      mbarrier_wait(empty_mbarrier(pipeline), pipeline.phase ^ 1);
      __asm__ volatile(
          "mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(full_mbarrier(pipeline)),
          "r"(16 * STAGE_SIZE + (with_scales ? 4 * STAGE_LINES : 0))
          : "memory");
      if (PACKED == 2)
        tma_load(stage_address(pipeline), from + row * LINE_SIZE, 16 * ROWS * LINE_SIZE, pipeline);
      tma_load(stage_address(pipeline) + 16 * STAGE_ROWS * LINE_SIZE, from + column * LINE_SIZE,
               16 * COLUMNS * LINE_SIZE, pipeline);
      if (with_scales) {
        __global const float* k_block = scales + (ulong)(layer / K_BLOCK_LAYERS) * lines;
        const uint to = scales_address + scale_stage * (4 * STAGE_LINES);
        if (PACKED == 2) tma_load(to, k_block + row, 4 * ROWS, pipeline);
        tma_load(to + 4 * STAGE_ROWS, k_block + column, 4 * COLUMNS, pipeline);
        scale_stage = next_scale_stage(scale_stage);
      }
      pipeline = advanced(pipeline);
    }
  }
}

// The consumers play ping-pong with the tensor cores, so that each scales and adds while another
// multiplies. Left alone they would all do the same at once. Barriers 0 to 3 have other uses.
INLINE void acquire_tensor_cores(uint warpgroup) {
  if (WARPGROUPS > 1) __asm__ volatile("bar.sync %0, 256;" ::"r"(4 + warpgroup) : "memory");
}
INLINE void release_tensor_cores(uint warpgroup) {
  const uint next = warpgroup == WARPGROUPS - 1 ? 0 : warpgroup + 1;
  if (WARPGROUPS > 1) __asm__ volatile("bar.arrive %0, 256;" ::"r"(4 + next) : "memory");
}

// Starts the product of the next two stages into d.
INLINE void start_stages(Pipeline pipeline, uint warpgroup, const Fragments* row_parts, float* d) {
  uint a[K_BLOCK_LAYERS], b[K_BLOCK_LAYERS];
  FOR_EACH(layer, K_BLOCK_LAYERS) {
    mbarrier_wait(full_mbarrier(pipeline), pipeline.phase);
    a[layer] = stage_address(pipeline) / 16 + warpgroup * (64 * LINE_SIZE);
    b[layer] = stage_address(pipeline) / 16 + STAGE_ROWS * LINE_SIZE;
    pipeline = advanced(pipeline);
  }
  acquire_tensor_cores(warpgroup);
#if PACKED == 2
  start_products_ss(a, b, d);
#else
  start_products_rs(row_parts, b, d);
#endif
  release_tensor_cores(warpgroup);
}

INLINE void finish_stages(Pipeline* pipeline, float* d) {
  WGMMA_WAIT(d);
  FOR_EACH(layer, K_BLOCK_LAYERS) {
    if (own_lane() == 0)
      __asm__ volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(empty_mbarrier(*pipeline))
                       : "memory");
    *pipeline = advanced(*pipeline);
  }
}

INLINE void warpgroup_barrier(uint warpgroup) {
  __asm__ volatile("bar.sync %0, 128;" ::"r"(1 + warpgroup) : "memory");
}

#if PACKED == 1
// Starts to load the warp's rows, which start at `top` in the tile.
INLINE Loader start_loader(__global const float* Rows, Source rows, Schedule s, int unit_id,
                           uint top, __local uint4* ring) {
  const WorkUnit unit = work_unit(s, unit_id);
  Loader loader = open_loader(Rows, rows, unit.tile.product, first_row(unit.tile) + top,
                              unit.first_k_block, depth_of(s, unit, K_BLOCK_DEPTH));
#pragma unroll 1
  for (int k_block = 0; k_block < STAGING_BUFFERS; k_block++) {
    FILL(ROWS, &loader, ring, k_block);
    cp_async_commit();
  }
  return loader;
}

// Turns a staging buffer into fragments and refills it. Returns the scales of the lane's rows.
INLINE float2 split_rows(Loader* loader, __local float* staging, float lossy_below,
                         Fragments* parts) {
  Block block;
  wait_for_staging();
  read_staging(staging, ROWS_ALONG_K, &block);
  warp_barrier();
  fill_staging(loader, staging, ROWS_ALONG_K, ROWS_ALIGNED);
  cp_async_commit();
  const float2 scales = split_block(&block, lossy_below, false, parts);
  complete_fragments(parts);
  return scales;
}
#endif

INLINE void consume(MULTIPLY_PARAMETERS, Pipeline pipeline, uint warpgroup,
                    __local const float* scale_stages, __local uint4* rings,
                    __local Bound* column_bounds) {
  const uint item = get_local_id(0);
  const uint warp = same_in_warp(item / 32), top = warp * BLOCK_LINES;
  uint scale_stage = 0;
#if PACKED == 1
  __local uint4* ring = rings + warp * RING_SIZE;
  Loader loader = start_loader(Rows, rows, s, 2 * get_group_id(0), top, ring);
#endif
  if (warpgroup == WARPGROUPS - 1) release_tensor_cores(warpgroup);
  FOR_EACH_UNIT(unit_id, s, true) {
    const WorkUnit unit = work_unit(s, unit_id);
    Sums sums;
    clear_sums(&sums);
    Bound column_bound = 0.0f;
#pragma unroll 1
    for (uint k_block = 0; k_block < unit.k_blocks; k_block++) {
      __local const float* k_block_scales = scale_stages + scale_stage * STAGE_LINES;
      Fragments row_parts;
      float d[8 * ROW_VECTORS];
#if PACKED == 1
      const float2 row_scales =
          split_rows(&loader, staging_buffer(ring, k_block), tolerance.lossy_below, &row_parts);
#endif
      start_stages(pipeline, warpgroup, &row_parts, d);
#if PACKED == 2
      const float2 row_scales = ((__local const float2*)k_block_scales)[item / 4];
#endif
      const bool shared = have_shared_scales(k_block_scales + STAGE_ROWS);
      column_bound = with_scale(column_bound, k_block_scales[STAGE_ROWS + item % COLUMNS]);
      finish_stages(&pipeline, d);
      add_products(&sums, d, row_scales, k_block_scales + STAGE_ROWS, shared);
      scale_stage = next_scale_stage(scale_stage);
    }
#if PACKED == 1
    const int next = next_unit_id(s, unit_id);
    if (is_unit_id(s, next)) loader = start_loader(Rows, rows, s, next, top, ring);
#endif
    // The epilogue needs the bound of every column, and each work-item has kept only one.
    warpgroup_barrier(warpgroup);
    if (item % 128 < COLUMNS) column_bounds[item % 128] = column_bound;
    warpgroup_barrier(warpgroup);
    store_sums(MULTIPLY_ARGUMENTS, unit, top, 0, &sums, column_bounds);
  }
  if (warpgroup == 0) acquire_tensor_cores(warpgroup);
}

__kernel GROUP_OF(ITEMS) void multiply(MULTIPLY_PARAMETERS) {
  __local uint4 memory[STAGES * (STAGE_SIZE + 1)] __attribute__((aligned(128)));
  __local float4 scale_stages[SCALE_STAGES * STAGE_LINES / 4];
  __local uint4 rings[PACKED == 1 ? 4 * WARPGROUPS * RING_SIZE : 1] __attribute__((aligned(128)));
  __local float4 bound_pairs[WARPGROUPS][COLUMNS / 2];
  const uint item = get_local_id(0);
  const Pipeline pipeline = {(uint)(size_t)memory, 0, 0};
  const bool wanted = takes_tensor_cores(status, parity, first_panel);
  if (item < STAGES) {
    const Pipeline own = {pipeline.memory, item, 0};
    __asm__ volatile("mbarrier.init.shared::cta.b64 [%0], 1;" ::"r"(full_mbarrier(own)) : "memory");
    __asm__ volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(empty_mbarrier(own)),
                     "r"(4 * WARPGROUPS)
                     : "memory");
    FENCE_ASYNC_PROXY();
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (!wanted) return;

  const uint warpgroup = own_warpgroup();
  if (warpgroup == WARPGROUPS) {
    SETMAXNREG("dec", PRODUCER_REGISTERS);
    if (item % 128 == 0) produce(MULTIPLY_ARGUMENTS, pipeline, (uint)(size_t)scale_stages);
  } else {
    SETMAXNREG("inc", CONSUMER_REGISTERS);
    consume(MULTIPLY_ARGUMENTS, pipeline, warpgroup, (__local const float*)scale_stages, rings,
            (__local Bound*)bound_pairs[warpgroup]);
  }
}
