// Brings a warp the blocks of an operand that is not packed, through a ring of trays in local
// memory. Loads into registers could run only one step ahead, which does not cover their latency.
//
// Set by the kernel:
//   TRAYS   in a ring; each holds a block
#include "split/block.cl"
#include "split/copies.cl"

// In chunks of 16 bytes.
#define TRAY_SIZE 288
#define RING_SIZE (TRAYS * TRAY_SIZE)

// In floats. The gaps put the lanes that read together in different banks.
INLINE int place_in_tray(uint line, uint depth, bool along_k) {
  return along_k ? STEP_DEPTH * line + line / 2 * 16 + depth
                 : BLOCK_LINES * depth + depth / 4 * 8 + line;
}

typedef struct {
  __global const float* corner;  // of the next block to be copied
  long stride;
  int lines, depths;  // from there to the ends of the operand and the piece
} Feed;

INLINE Feed open_feed(__global const float* matrix, Source source, int product, uint first_line,
                      int first_step, int depths) {
  Feed feed;
  feed.corner = line_of(matrix, source, product, first_line) +
                (long)first_step * STEP_DEPTH * source.depth_stride;
  feed.stride = source.along_k ? source.line_stride : source.depth_stride;
  feed.lines = source.extent - first_line;
  feed.depths = depths;
  return feed;
}

INLINE __local float* tray_of(__local uint4* ring, uint step) {
  return (__local float*)(ring + step % TRAYS * TRAY_SIZE);
}

// Neighbouring lanes take neighbouring runs of floats, and what lies past an edge becomes zeros.
#define NEAR(i) ((i) % across * run)
#define FAR(i) ((i) / across)
#define PLACE(i) place_in_tray(along_k ? FAR(i) : NEAR(i), along_k ? NEAR(i) : FAR(i), along_k)
#define COPY_RUNS(RUN, UNROLLING)                                                                  \
  {                                                                                                \
    const uint run = RUN, across = (along_k ? STEP_DEPTH : BLOCK_LINES) / run;                     \
    const int near_room = (along_k ? feed->depths : feed->lines) - NEAR(own_lane());               \
    const int far_room = (along_k ? feed->lines : feed->depths) - FAR(own_lane());                 \
    __global const float* from = feed->corner + FAR(own_lane()) * feed->stride + NEAR(own_lane()); \
    _Pragma(UNROLLING) for (uint i = 0; i < BLOCK_LINES * STEP_DEPTH / run; i += 32) {             \
      start_copy(tray + PLACE(own_lane()) + PLACE(i), from + NEAR(i), run,                         \
                 (int)NEAR(i) < near_room && (int)FAR(i) < far_room);                              \
      from += (FAR(i + 32) - FAR(i)) * feed->stride;                                               \
    }                                                                                              \
  }

// Starts to copy the next block, if there is one.
INLINE void fill_tray(Feed* feed, __local float* tray, bool along_k, bool aligned) {
  if (feed->depths <= 0) return;
  if (aligned && along_k && feed->depths < STEP_DEPTH && feed->depths % 4 != 0)
    COPY_RUNS(1, "unroll 1")
  else
    COPY_RUNS(aligned ? 4 : 1, "unroll")
  feed->corner += along_k ? STEP_DEPTH : STEP_DEPTH * feed->stride;
  feed->depths -= STEP_DEPTH;
}

// Waits for the oldest group of copies, of which there is one for each step.
INLINE void wait_for_trays(void) {
  WAIT_FOR_COPIES(TRAYS - 1);
  warp_barrier();
}

// The tray may be filled again after a warp_barrier.
INLINE void empty_tray(__local const float* tray, bool along_k, Block* block) {
  const uint first_line = own_lane() / 4 * 2;
  __local const float* own = tray + place_in_tray(first_line, own_lane() % 4 * 4, along_k);
  if (along_k) {
    FOR_EACH(i, 8) {
      const float4 quad = *(__local const float4*)(own + place_in_tray(i / 4, i % 4 * 16, true));
      float* to = block->values[i / 4] + i % 4 * 4;
      to[0] = quad.x, to[1] = quad.y, to[2] = quad.z, to[3] = quad.w;
    }
  } else {
    FOR_EACH(i, 16) {
      const float2 pair = *(__local const float2*)(own + place_in_tray(0, DEPTH_OF(i), false));
      block->values[0][i] = pair.x, block->values[1][i] = pair.y;
    }
  }
  SURVEY_LINES(block, STEP_DEPTH, tray[place_in_tray(first_line + line, depth, along_k)])
}
