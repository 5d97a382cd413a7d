// What the kernels of one call of `split` tell each other, and the host.
#include "common/basics.cl"

// The first four are reasons for a sample to fail. host/core/route.h has the same bits.
#define NOT_FINITE 1
#define SUBNORMAL 2
#define EXTREME_SCALE 4
#define WIDE_RANGE 8
#define TENSOR_CORES_USED 16

#define SAMPLE_GROUPS 8
#define SAMPLES (16 * SAMPLE_GROUPS)

// Of one panel. Each member is a sum or a union, so the order of the work-groups does not matter.
typedef struct {
  uint failed_samples;
  uint reasons;
  uint patches;  // that have a flag set
  uint unused;
} Tally;

// host/gemm/split_path.cpp reads the first three.
typedef struct {
  uint routes;                       // over all the panels of a call
  uint repaired_low, repaired_high;  // elements, likewise
  uint unused;
  Tally banks[2];  // panels use them in turn, and each clears the other for the next
} Verdict;

// Whether the tensor cores are passed over.
INLINE bool is_hopeless(__global const Tally* tally) { return tally->failed_samples > SAMPLES / 2; }

// Each element of C has a flag, which is set if it must be computed again. A word holds those of a
// patch, a byte for each row. All are clear between calls.
#define PATCH_ROWS 4
#define PATCH_COLUMNS 8

INLINE uint patches_down(int m) { return ((uint)m + PATCH_ROWS - 1) / PATCH_ROWS; }
INLINE uint patches_across(int n) { return ((uint)n + PATCH_COLUMNS - 1) / PATCH_COLUMNS; }
INLINE long patch_at(int m, int n, int product, uint row, uint column) {
  return ((long)product * patches_down(m) + row / PATCH_ROWS) * patches_across(n) +
         column / PATCH_COLUMNS;
}
INLINE uint flag_at(uint row, uint column) {
  return row % PATCH_ROWS * PATCH_COLUMNS + column % PATCH_COLUMNS;
}
