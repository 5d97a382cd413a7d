// How the threads of a CPU share a product. A work-item is one thread, and takes jobs from a queue
// until none is left, so a thread that starts late or runs slowly does less. No thread ever waits
// for another.
#include "fast/cpu_vectors.cl"

enum { PRODUCTS, ROWS_OF_C, COLUMNS_OF_C, DEPTHS, AXES };

// The jobs are a grid over those axes. It is `CpuJobs` of host/engine/model/cpu_plan.h.
typedef struct {
  int extents[AXES];
  int units[AXES];  // a job starts on a multiple of these
  int parts[AXES];
  int tapered;  // the axis that the queue walks slowest, and along which the jobs shrink
  int taper;    // from 0 for even parts, to 8 for a first part of twice the mean
} Jobs;

typedef struct {
  int first[AXES], count[AXES];
  int split;   // which part of K it has
  int region;  // which part of C
} Job;

INLINE long units_in(long extent, int unit) { return (extent + unit - 1) / unit; }

// Each part has one unit, and a share of the rest.
INLINE int part_start(int extent, int unit, long part, long parts, int taper) {
  const long rest = units_in(extent, unit) - parts;
  const long share = rest * part * (8 * parts + taper * (parts - part)) / (8 * parts * parts);
  return min((part + share) * unit, (long)extent);
}

// Adds one and returns the old value. What a thread wrote before is seen by those that count later.
INLINE int count_up(volatile __global int* counter) {
#ifdef HAS_CLANG_BUILTINS
  return __sync_fetch_and_add(counter, 1);  // PoCL's mem_fence does not order its atomic_inc
#else
  mem_fence(CLK_GLOBAL_MEM_FENCE);
  const int old = atomic_inc(counter);
  mem_fence(CLK_GLOBAL_MEM_FENCE);
  return old;
#endif
}

// Counter 0 is the head of the queue. Whoever counts last resets a counter for the next call.
INLINE bool take_job(const Jobs* jobs, volatile __global int* counters, Job* job) {
  const int total = jobs->parts[0] * jobs->parts[1] * jobs->parts[2] * jobs->parts[3];
  int ticket = count_up(counters);
  if (ticket == total + get_global_size(0) - 1) atomic_xchg(counters, 0);
  if (ticket >= total) return false;

  const int whole_ticket = ticket;
  job->region = 0;
  // Unrolled, as llvmpipe crashes if it has to index a kernel's argument.
  FOR_EACH(from_last, AXES) {
    const int axis = DEPTHS - from_last;
    const bool is_tapered = axis == jobs->tapered;
    const int extent = jobs->extents[axis], unit = jobs->units[axis], parts = jobs->parts[axis];
    const int part = is_tapered ? whole_ticket / (total / parts) : ticket % parts;
    const int taper = is_tapered ? jobs->taper : 0;
    if (!is_tapered) ticket /= parts;
    job->first[axis] = part_start(extent, unit, part, parts, taper);
    job->count[axis] = part_start(extent, unit, part + 1, parts, taper) - job->first[axis];
    if (axis == DEPTHS) {
      job->split = part;
    } else {
      job->region = job->region * parts + part;
    }
  }
  return true;
}

// A job's part of C, through the batch.
typedef struct {
  __global float* corner;
  long product_stride, row_stride, column_stride;
  float alpha, beta;
} Region;

INLINE Region moved_to(const Job* job, Region whole) {
  whole.corner += job->first[PRODUCTS] * whole.product_stride +
                  job->first[ROWS_OF_C] * whole.row_stride +
                  job->first[COLUMNS_OF_C] * whole.column_stride;
  return whole;
}

// With split-K, each split has a C of its own in `partials`, whose rows are whole cache lines.
INLINE Region partial_sums(const Jobs* jobs, const Job* job, int split, __global float* partials) {
  const long row = units_in(jobs->extents[COLUMNS_OF_C], LINE) * LINE;
  const long product = row * jobs->extents[ROWS_OF_C];
  const Region whole = {
      partials + split * product * jobs->extents[PRODUCTS], product, row, 1, 1, 0};
  return moved_to(job, whole);
}

// Where a job leaves its sums.
INLINE Region output_of(const Jobs* jobs, const Job* job, Region c, __global float* partials) {
  return jobs->parts[DEPTHS] > 1 ? partial_sums(jobs, job, job->split, partials) : moved_to(job, c);
}

// The last split of a region to end adds up the partial sums, always in the same order.
INLINE void end_job(const Jobs* jobs, const Job* job, volatile __global int* counters, Region c,
                    __global float* partials) {
  const int splits = jobs->parts[DEPTHS];
  if (splits == 1 || count_up(counters + 1 + job->region) < splits - 1) return;
  atomic_xchg(counters + 1 + job->region, 0);
  const Region sums = partial_sums(jobs, job, 0, partials);
  const long split_stride = sums.product_stride * jobs->extents[PRODUCTS];
  c = moved_to(job, c);
  for (int product = 0; product < job->count[PRODUCTS]; product++) {
    for (int row = 0; row < job->count[ROWS_OF_C]; row++) {
      __global const float* from =
          sums.corner + product * sums.product_stride + row * sums.row_stride;
      __global float* to = c.corner + product * c.product_stride + row * c.row_stride;
      for (long column = 0; column < job->count[COLUMNS_OF_C]; column += WIDTH) {
        Vector sum = 0.0f;
        for (int split = 0; split < splits; split++)
          sum += VECTOR_AT(__global, from + split * split_stride + column);
        update_floats(to + column * c.column_stride, c.column_stride,
                      job->count[COLUMNS_OF_C] - column, c.alpha * sum, c.beta);
      }
    }
  }
}
