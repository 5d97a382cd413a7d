// Loads a warp's blocks of an operand that is not packed, through a ring of staging buffers in
// local memory. Loads into registers could run only one k-block ahead, too little for the latency.
//
// Set by the kernel:
//   STAGING_BUFFERS   the length of a ring; each buffer holds a block
#include "split/block.cl"
#include "split/cp_async.cl"

// These sizes are in chunks of 16 bytes.
#define STAGING_SIZE 288
#define RING_SIZE (STAGING_BUFFERS * STAGING_SIZE)

// A place is in floats. The padding puts the lanes that read together in different banks.
INLINE int staging_place(uint line, uint depth, bool along_k) {
  return along_k ? K_BLOCK_DEPTH * line + line / 2 * 16 + depth
                 : BLOCK_LINES * depth + depth / 4 * 8 + line;
}

typedef struct {
  __global const float* corner;  // of the next block to be copied
  long stride;
  int lines, depths;  // from there to the ends of the operand and the work unit
} Loader;

INLINE Loader open_loader(__global const float* matrix, Source source, int product, uint first_line,
                          int first_k_block, int depths) {
  Loader loader;
  loader.corner = line_of(matrix, source, product, first_line) +
                  (long)first_k_block * K_BLOCK_DEPTH * source.depth_stride;
  loader.stride = source.along_k ? source.line_stride : source.depth_stride;
  loader.lines = source.extent - first_line;
  loader.depths = depths;
  return loader;
}

INLINE __local float* staging_buffer(__local uint4* ring, uint k_block) {
  return (__local float*)(ring + k_block % STAGING_BUFFERS * STAGING_SIZE);
}

// Neighbouring lanes take neighbouring runs of floats, and what lies past an edge becomes zeros.
#define NEAR(i) ((i) % across * width)
#define FAR(i) ((i) / across)
#define PLACE(i) staging_place(along_k ? FAR(i) : NEAR(i), along_k ? NEAR(i) : FAR(i), along_k)
#define COPY_BLOCK(FLOATS, UNROLLING)                                                       \
  {                                                                                         \
    const uint width = FLOATS, across = (along_k ? K_BLOCK_DEPTH : BLOCK_LINES) / width;    \
    const int near_room = (along_k ? loader->depths : loader->lines) - NEAR(own_lane());    \
    const int far_room = (along_k ? loader->lines : loader->depths) - FAR(own_lane());      \
    __global const float* from =                                                            \
        loader->corner + FAR(own_lane()) * loader->stride + NEAR(own_lane());               \
    _Pragma(UNROLLING) for (uint i = 0; i < BLOCK_LINES * K_BLOCK_DEPTH / width; i += 32) { \
      cp_async(staging + PLACE(own_lane()) + PLACE(i), from + NEAR(i), width,               \
               (int)NEAR(i) < near_room && (int)FAR(i) < far_room);                         \
      from += (FAR(i + 32) - FAR(i)) * loader->stride;                                      \
    }                                                                                       \
  }

// Starts to copy the next block, if there is one.
INLINE void fill_staging(Loader* loader, __local float* staging, bool along_k, bool aligned) {
  if (loader->depths <= 0) return;
  if (aligned && along_k && loader->depths < K_BLOCK_DEPTH && loader->depths % 4 != 0)
    COPY_BLOCK(1, "unroll 1")
  else
    COPY_BLOCK(aligned ? 4 : 1, "unroll")
  loader->corner += along_k ? K_BLOCK_DEPTH : K_BLOCK_DEPTH * loader->stride;
  loader->depths -= K_BLOCK_DEPTH;
}
// OPERAND is ROWS or COLUMNS, and selects the layout that the host has defined.
#define FILL(OPERAND, loader, ring, k_block) \
  fill_staging(loader, staging_buffer(ring, k_block), OPERAND##_ALONG_K, OPERAND##_ALIGNED)

// Waits for the oldest group of copies, of which there is one for each k-block.
INLINE void wait_for_staging(void) {
  CP_ASYNC_WAIT(STAGING_BUFFERS - 1);
  warp_barrier();
}

// Reads the lane's share of a block. The buffer may be filled again after a warp_barrier.
INLINE void read_staging(__local const float* staging, bool along_k, Block* block) {
  const uint first_line = own_lane() / 4 * 2;
  __local const float* own = staging + staging_place(first_line, own_lane() % 4 * 4, along_k);
  if (along_k) {
    FOR_EACH(i, 8)
      set_vector(block, i, *(__local const float4*)(own + staging_place(i / 4, i % 4 * 16, true)));
  } else {
    FOR_EACH(i, 16)
      set_pair(block, i, *(__local const float2*)(own + staging_place(0, DEPTH_OF(i), false)));
  }
  SCAN_LINES(block, K_BLOCK_DEPTH, staging[staging_place(first_line + line, depth, along_k)])
}
