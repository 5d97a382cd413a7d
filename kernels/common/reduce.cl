// Ends a call of `fast` that used split-K or Stream-K, by adding up the partial sums.
#define ITEMS 256
#define MAX_ITEM_VECTORS 1
#include "common/slots.cl"

__kernel GROUP_OF(ITEMS) void reduce(__global const float4* restrict partials,
                                     __global float* restrict C, Update update, Schedule s,
                                     Reduction reduction) {
  __local float4 chain_sums[ITEMS];
  add_slots(partials, C, update, s, reduction, true, false, chain_sums);
}
