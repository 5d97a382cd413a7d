// Copies A, B or both so that every quad is whole and aligned. For a large product that costs less
// than having each tile load them float by float.
#include "common/quads.cl"

#define ITEMS 256
#define QUADS_EACH 2

// host/gemm/aligning.cpp has the same members. A line is a run of neighbours in memory.
typedef struct {
  long offset, line_stride, batch_stride;
  uint lines;       // of a product
  uint length;      // of a line, in floats
  uint line_quads;  // of the copy
  uint quads;       // of the whole copy
} Copy;

INLINE void copy_quads(__global const float* from, Copy copy, uint group, __global float4* to) {
  const uint first = group * (QUADS_EACH * ITEMS) + get_local_id(0);
  float4 quads[QUADS_EACH];
  FOR_EACH(i, QUADS_EACH) {
    const uint quad = min(first + i * ITEMS, copy.quads - 1);
    const uint line = quad / copy.line_quads, place = quad % copy.line_quads * 4;
    quads[i] = load_some(from + copy.offset + line / copy.lines * copy.batch_stride +
                             line % copy.lines * copy.line_stride + place,
                         copy.length - place);
  }
  FOR_EACH(i, QUADS_EACH) {
    if (first + i * ITEMS < copy.quads) to[first + i * ITEMS] = quads[i];
  }
}

__kernel GROUP_OF(ITEMS) void align(__global const float* restrict A, Copy a,
                                    __global const float* restrict B, Copy b, uint a_groups,
                                    __global float4* restrict copies) {
  if (get_group_id(0) < a_groups)
    copy_quads(A, a, get_group_id(0), copies);
  else
    copy_quads(B, b, get_group_id(0) - a_groups, copies + a.quads);
}
