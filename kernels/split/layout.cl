// How `split` keeps FP16 parts, in global and in local memory.
//
// A line is a row of A or a column of B, and a k-block is 64 depths of it. Each k-block of each
// line is scaled by a power of two that puts its largest element in [2^14, 2^15), or up to 8 times
// lower to share a scale with its neighbours. Each element then becomes two FP16 numbers: a high
// part, and a low part for what that missed.
//
// A product's lines are padded to blocks of 16, and K to whole k-blocks. The order is
//
//   [layer of 32 depths] [8 lines] [high, low] [chunk of 8 depths] [line] [depth]
//
// The last two are the 8 x 8 matrix that ldmatrix and wgmma both read without bank conflicts, and a
// tile of any size is one run of memory in each layer. A block has its even lines first, and the
// depths are shuffled within each 16: block.cl says why.
//
// The scales are kept as [k-block] [line], in the lines' own order. Each is the factor that undoes
// the scaling, or 0 for zeros. It is negative if the k-block is lossy: see certificate.cl.
#include "common/basics.cl"

#define BLOCK_LINES 16
#define K_BLOCK_DEPTH 64
#define K_BLOCK_LAYERS 2
#define LAYER_CHUNKS 4
#define HIGH 0
#define LOW 1

// Sizes and places are in chunks of 16 bytes.
#define LINE_SIZE (2 * LAYER_CHUNKS)
#define CHUNK_AT(line, part, chunk) \
  ((line) / 8 * (8 * LINE_SIZE) + ((part)*LAYER_CHUNKS + (chunk)) * 8 + (line) % 8)

// A or B as the caller gave it. host/gemm/packing.h has the same members.
typedef struct {
  long offset;
  long line_stride, depth_stride, batch_stride;
  int extent;  // lines of a product
  int padded;  // the same, in whole blocks
  int along_k;
  int aligned;  // it can be read in vectors
} Source;

INLINE __global const float* line_of(__global const float* matrix, Source source, int product,
                                     uint line) {
  return matrix + source.offset + product * source.batch_stride + line * source.line_stride;
}

// A lane's share of a block's parts over one k-block, as the tensor cores take it.
typedef struct {
  uint4 of[2][K_BLOCK_DEPTH / 16];  // [part][16 depths]
} Fragments;

INLINE uint own_lane(void) { return (uint)get_local_id(0) % 32; }

// A shuffle shows the assembler that a value is the same throughout a warp. Descriptors must be,
// and what is worked out from it then takes no registers of the work-items.
INLINE uint same_in_warp(uint value) {
#if !EMULATED
  __asm__ volatile("shfl.sync.idx.b32 %0, %0, 0, 31, -1;" : "+r"(value));
#endif
  return value;
}
