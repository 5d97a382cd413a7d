// Adds up the partial sums of the shared tiles, and updates C. The order of the sums depends on the
// schedule alone, so every run gives the same bits.
//
// Set by the kernel:
//   ITEMS              work-items in a group
//   MAX_ITEM_VECTORS   vectors that a work-item can add up side by side
#include "common/output.cl"

// How the work is cut into jobs of one work-group. host/gemm/gpu_path.h has the same members.
typedef struct {
  int chains;        // parallel sums that a vector's slots are dealt to; a power of two
  int item_vectors;  // vectors of each work-item
  int jobs_each_tile;
  int jobs;
} Reduction;

// With `skips_nan`, an element whose sum is NaN is left as it was. `chain_sums` has
// MAX_ITEM_VECTORS vectors for each work-item.
INLINE void add_slots(__global const float4* partials, __global float* C, Update update, Schedule s,
                      Reduction reduction, bool wanted, bool skips_nan,
                      __local float4* chain_sums) {
  const uint item = get_local_id(0);
  const int chains = reduction.chains;
  const uint chain_bits = clz(chains) - clz(ITEMS);
  const uint chain_items = 1 << chain_bits;
  const uint row_vectors = s.tile_n / 4;
  const long slot_vectors = s.tile_m * row_vectors;
#pragma unroll 1
  for (uint job = get_group_id(0); job < reduction.jobs; job += get_num_groups(0)) {
    const int shared = job / reduction.jobs_each_tile;
    const uint start = job % reduction.jobs_each_tile * reduction.item_vectors * chain_items;
    const int first = shared + sharer_of(s, shared * s.k_blocks);
    const int end = shared + sharer_of(s, (shared + 1) * s.k_blocks - 1) + 1;
    const Output output = output_to_c(s, place_tile(s, s.whole_tiles + shared), C, update);
    const uint vectors =
        min(start + reduction.item_vectors * chain_items, min(s.tile_m, output.rows) * row_vectors);
#define VECTOR(i) (start + (i)*chain_items + (item & (chain_items - 1)))
    float4 sums[MAX_ITEM_VECTORS];
    FOR_EACH(i, MAX_ITEM_VECTORS) sums[i] = 0.0f;
#pragma unroll 1
    for (int slot = first + (item >> chain_bits); slot < end; slot += 4 * chains) {
#define PART(j)                                                   \
  (VECTOR(i) < vectors && slot + (j)*chains < end                 \
       ? partials[(slot + (j)*chains) * slot_vectors + VECTOR(i)] \
       : 0.0f)
      FOR_EACH(i, MAX_ITEM_VECTORS) sums[i] += (PART(0) + PART(1)) + (PART(2) + PART(3));
    }
    // The host gives each work-item one vector where there are several chains.
    chain_sums[item] = sums[0];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item < chain_items && wanted) {
      for (int chain = 1; chain < chains; chain++)
        sums[0] += chain_sums[chain * chain_items + item];
      FOR_EACH(i, MAX_ITEM_VECTORS) {
        if (VECTOR(i) >= vectors) continue;
        if (!output.aligned) {
          chain_sums[VECTOR(i) - start] = sums[i];
          continue;
        }
        output_masked_vector(output, output_row(s, output, VECTOR(i) / row_vectors, false),
                             VECTOR(i) % row_vectors * 4, sums[i],
                             skips_nan ? !isnan(sums[i]) : (int4)-1);
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    // Neighbouring work-items store neighbours, or every sector of C would be written four times.
    const uint floats = wanted && !output.aligned ? 4 * vectors : 0;
    for (uint place = 4 * start + item; place < floats; place += ITEMS) {
      const float sum = ((__local const float*)chain_sums)[place - 4 * start];
      if (!skips_nan || !isnan(sum))
        output_float(output, output_row(s, output, place / s.tile_n, false), place % s.tile_n, sum);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
}
