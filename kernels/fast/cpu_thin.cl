// C = alpha * A * B + beta * C for CPUs, where C has one or two rows or columns.
//
// Each element of the wide operand is used once or twice, so packing it would double the cost. A
// job streams a share of its lines instead, several runs of memory at a time. To the jobs, the thin
// lines are the rows of C and the wide operand's are its columns.
//
// Set by the host:
//   WIDTH          floats in a vector register
//   THIN           lines of the thin operand
//   WIDE_ALONG_K   1 where the wide operand's neighbours in memory run along K
#include "fast/cpu_jobs.cl"

#define RUNS 8
#define AHEAD 256  // floats
// Lines, or depths, that are taken at a time: what goes with them stays in L1.
#define BLOCK (4096 / THIN)

// Element (line, k) is at[line * line_stride + k * depth_stride].
typedef struct {
  __global const float* at;
  long line_stride, depth_stride;
} View;

INLINE float element(View view, long line, long k) {
  return view.at[line * view.line_stride + k * view.depth_stride];
}

// Adds `runs` depths from k on, of lines that are neighbours.
INLINE void add_depths(View wide, View thin, long k, int runs, int lines, float sums[THIN][BLOCK]) {
  __global const float* from = wide.at + k * wide.depth_stride;
  float factors[THIN][RUNS];
  FOR_EACH(t, THIN) {
    FOR_EACH(r, runs) factors[t][r] = element(thin, t, k + r);
  }
#define ADD_AT(Type, AT)                                                                        \
  FOR_EACH(t, THIN) {                                                                           \
    Type sum = AT(__private, sums[t] + line);                                                   \
    FOR_EACH(r, runs) sum += factors[t][r] * AT(__global, from + r * wide.depth_stride + line); \
    AT(__private, sums[t] + line) = sum;                                                        \
  }
#define FLOAT_AT(space, pointer) (*(pointer))
  int line = 0;
  for (; line + WIDTH <= lines; line += WIDTH) {
    // The hardware's own prefetching starts afresh on each page.
    const long ahead = line + AHEAD < lines ? AHEAD : AHEAD - lines + RUNS * wide.depth_stride;
    FOR_EACH(r, runs) PREFETCH(from + r * wide.depth_stride + line + ahead);
    ADD_AT(Vector, VECTOR_AT)
  }
  for (; line < lines; line++) ADD_AT(float, FLOAT_AT)
}

// Adds `depth` depths from k on, of lines that run along K. Lines past the edge repeat the last.
INLINE void add_lines(View wide, View thin, long k, int depth, int lines, float sums[THIN][BLOCK]) {
  float factors[THIN][BLOCK];
  FOR_EACH(t, THIN) {
    for (int d = 0; d < depth; d++) factors[t][d] = element(thin, t, k + d);
  }
  for (int line = 0; line < lines; line += RUNS) {
    __global const float* from[RUNS];
    Vector parts[THIN][RUNS];
    FOR_EACH(r, RUNS) {
      from[r] = wide.at + min(line + r, lines - 1) * wide.line_stride + k;
      FOR_EACH(t, THIN) parts[t][r] = 0.0f;
    }
    int whole = 0;
    for (; whole + WIDTH <= depth; whole += WIDTH) {
      FOR_EACH(r, RUNS) {
        FOR_EACH(t, THIN)
          parts[t][r] +=
              VECTOR_AT(__private, factors[t] + whole) * VECTOR_AT(__global, from[r] + whole);
      }
    }
    FOR_EACH(r, RUNS) {
      FOR_EACH(t, THIN) {
        float sum = 0.0f;
        FOR_EACH(i, WIDTH) sum += ((const float*)&parts[t][r])[i];
        for (int d = whole; d < depth; d++) sum += factors[t][d] * from[r][d];
        sums[t][line + r] += sum;
      }
    }
  }
}

INLINE View view_of(__global const float* matrix, Strides strides, bool along_k, long product) {
  const View view = {matrix + strides.offset + product * strides.batch, along_k ? strides.line : 1,
                     along_k ? 1 : strides.line};
  return view;
}

// The first `lines` of the wide operand, over the job's part of K.
INLINE void multiply_lines(View wide, View thin, int lines, const Job* job, Region c) {
  float sums[THIN][BLOCK] __attribute__((aligned(64)));
  FOR_EACH(t, THIN) {
    for (int line = 0; line < units_in(lines, LINE) * LINE; line++) sums[t][line] = 0.0f;
  }
  long k = job->first[DEPTHS];
  const long end = k + job->count[DEPTHS];
#if WIDE_ALONG_K
  for (; k < end; k += BLOCK) add_lines(wide, thin, k, min(end - k, (long)BLOCK), lines, sums);
#else
  for (; k + RUNS <= end; k += RUNS) add_depths(wide, thin, k, RUNS, lines, sums);
  for (; k < end; k++) add_depths(wide, thin, k, 1, lines, sums);
#endif
  FOR_EACH(t, THIN) {
    for (int line = 0; line < lines; line += WIDTH) {
      update_floats(c.corner + t * c.row_stride + line * c.column_stride, c.column_stride,
                    lines - line, c.alpha * VECTOR_AT(__private, sums[t] + line), c.beta);
    }
  }
}

THREAD_KERNEL void multiply(__global const float* Wide, Strides wide_strides,
                            __global const float* Thin, Strides thin_strides, __global float* C,
                            Strides c, float alpha, float beta, Jobs jobs,
                            volatile __global int* counters, __global float* partials,
                            int thin_along_k, int a_is_wide) {
  const Region whole = {C + c.offset,           c.batch, a_is_wide ? 1 : c.line,
                        a_is_wide ? c.line : 1, alpha,   beta};
  for (Job job; take_job(&jobs, counters, &job); end_job(&jobs, &job, counters, whole, partials)) {
    const Region output = output_of(&jobs, &job, whole, partials);
    for (int i = 0; i < job.count[PRODUCTS]; i++) {
      const int product = job.first[PRODUCTS] + i;
      for (long line = 0; line < job.count[COLUMNS_OF_C]; line += BLOCK) {
        View wide = view_of(Wide, wide_strides, WIDE_ALONG_K, product);
        wide.at += (job.first[COLUMNS_OF_C] + line) * wide.line_stride;
        Region part = output;
        part.corner += i * part.product_stride + line * part.column_stride;
        multiply_lines(wide, view_of(Thin, thin_strides, thin_along_k, product),
                       min(job.count[COLUMNS_OF_C] - line, (long)BLOCK), &job, part);
      }
    }
  }
}
