// Adds up the pieces of the shared tiles, and updates C. The order of the sums depends on the
// schedule alone, so every run gives the same bits.
//
// Set by the kernel:
//   ITEMS       work-items in a group
//   MOST_HELD   quads that a work-item can add up side by side
#include "common/output.cl"

// How the work is cut into jobs of one work-group. host/gemm/gpu_path.h has the same members.
typedef struct {
  int teams;  // that a quad's slots are dealt to, so that they make no long chain; a power of two
  int held;   // quads of each work-item
  int jobs_each_tile;
  int jobs;
} Reduction;

// With `skips_nan`, an element whose sum is NaN is left as it was. `team_sums` has MOST_HELD quads
// for each work-item.
INLINE void add_slots(__global const float4* partials, __global float* C, Update update, Schedule s,
                      Reduction reduction, bool wanted, bool skips_nan, __local float4* team_sums) {
  const uint item = get_local_id(0);
  const int teams = reduction.teams;
  const uint member_bits = clz(teams) - clz(ITEMS);
  const uint members = 1 << member_bits;
  const uint row_quads = s.tile_n / 4;
  const long slot_quads = s.tile_m * row_quads;
#pragma unroll 1
  for (uint job = get_group_id(0); job < reduction.jobs; job += get_num_groups(0)) {
    const int shared = job / reduction.jobs_each_tile;
    const uint start = job % reduction.jobs_each_tile * reduction.held * members;
    const int first = shared + sharer_of(s, shared * s.steps);
    const int end = shared + sharer_of(s, (shared + 1) * s.steps - 1) + 1;
    const Output output = output_to_c(s, place_tile(s, s.whole_tiles + shared), C, update);
    const uint quads =
        min(start + reduction.held * members, min(s.tile_m, output.rows) * row_quads);
#define QUAD(i) (start + (i)*members + (item & (members - 1)))
    float4 sums[MOST_HELD];
    FOR_EACH(i, MOST_HELD) sums[i] = 0.0f;
#pragma unroll 1
    for (int slot = first + (item >> member_bits); slot < end; slot += 4 * teams) {
#define PART(j)                                                                                    \
  (QUAD(i) < quads && slot + (j)*teams < end ? partials[(slot + (j)*teams) * slot_quads + QUAD(i)] \
                                             : 0.0f)
      FOR_EACH(i, MOST_HELD) sums[i] += (PART(0) + PART(1)) + (PART(2) + PART(3));
    }
    // The host gives each work-item one quad where there are several teams.
    team_sums[item] = sums[0];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item < members && wanted) {
      for (int team = 1; team < teams; team++) sums[0] += team_sums[team * members + item];
      FOR_EACH(i, MOST_HELD) {
        if (QUAD(i) >= quads) continue;
        if (!output.aligned) {
          team_sums[QUAD(i) - start] = sums[i];
          continue;
        }
        output_part_of_quad(output, output_row(s, output, QUAD(i) / row_quads, false),
                            QUAD(i) % row_quads * 4, sums[i],
                            skips_nan ? !isnan(sums[i]) : (int4)-1);
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    // Neighbouring work-items store neighbours, or every sector of C would be written four times.
    const uint floats = wanted && !output.aligned ? 4 * quads : 0;
    for (uint place = 4 * start + item; place < floats; place += ITEMS) {
      const float sum = ((__local const float*)team_sums)[place - 4 * start];
      if (!skips_nan || !isnan(sum))
        output_float(output, output_row(s, output, place / s.tile_n, false), place % s.tile_n, sum);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
}
