// Copies A, B or both so that every vector is whole and aligned. For a large product that costs
// less than having each tile load them float by float.
#include "common/float4.cl"

#define ITEMS 256
#define ITEM_VECTORS 2

// host/gemm/aligning.cpp has the same members. A line is a run of neighbours in memory.
typedef struct {
  long offset, line_stride, batch_stride;
  uint lines;         // of a product
  uint length;        // of a line, in floats
  uint line_vectors;  // of the copy
  uint vectors;       // of the whole copy
} Copy;

INLINE void copy_vectors(__global const float* from, Copy copy, uint group, __global float4* to) {
  const uint first = group * (ITEM_VECTORS * ITEMS) + get_local_id(0);
  float4 vectors[ITEM_VECTORS];
  FOR_EACH(i, ITEM_VECTORS) {
    const uint vec = min(first + i * ITEMS, copy.vectors - 1);
    const uint line = vec / copy.line_vectors, place = vec % copy.line_vectors * 4;
    vectors[i] = load_some(from + copy.offset + line / copy.lines * copy.batch_stride +
                               line % copy.lines * copy.line_stride + place,
                           copy.length - place);
  }
  FOR_EACH(i, ITEM_VECTORS) {
    if (first + i * ITEMS < copy.vectors) to[first + i * ITEMS] = vectors[i];
  }
}

__kernel GROUP_OF(ITEMS) void align(__global const float* restrict A, Copy a,
                                    __global const float* restrict B, Copy b, uint a_groups,
                                    __global float4* restrict copies) {
  if (get_group_id(0) < a_groups)
    copy_vectors(A, a, get_group_id(0), copies);
  else
    copy_vectors(B, b, get_group_id(0) - a_groups, copies + a.vectors);
}
