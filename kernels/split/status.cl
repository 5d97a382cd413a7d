// The status of a call of `split`: what its kernels tell each other and the host.
#include "common/basics.cl"

// The first four are reasons for a sample to fail. host/core/route.h has the same bits.
#define NOT_FINITE 1
#define SUBNORMAL 2
#define EXTREME_SCALE 4
#define WIDE_RANGE 8
#define TENSOR_CORES_USED 16

#define SAMPLE_GROUPS 8
#define SAMPLES (16 * SAMPLE_GROUPS)

// Each of a panel's counts is a sum or a union, so the order of the work-groups does not matter.
typedef struct {
  uint failed_samples;
  uint reasons;
  uint microtiles;  // that have a flag set
  uint unused;
} PanelCounts;

// host/gemm/split_path.cpp reads the first three.
typedef struct {
  uint routes;                       // over all the panels of a call
  uint repaired_low, repaired_high;  // elements, likewise
  uint unused;
  PanelCounts panels[2];  // by parity; each panel clears the other for the next
} Status;

// If most samples fail, the tensor cores are passed over and repair.cl does all the work in FP32.
INLINE bool needs_fallback(__global const PanelCounts* counts) {
  return counts->failed_samples > SAMPLES / 2;
}

// Each element of C has a flag, which is set if it must be computed again. A word holds those of a
// microtile, a byte for each row. All are clear between calls.
#define MICROTILE_M 4
#define MICROTILE_N 8

INLINE uint microtiles_down(int m) { return ((uint)m + MICROTILE_M - 1) / MICROTILE_M; }
INLINE uint microtiles_across(int n) { return ((uint)n + MICROTILE_N - 1) / MICROTILE_N; }
INLINE long microtile_at(int m, int n, int product, uint row, uint column) {
  return ((long)product * microtiles_down(m) + row / MICROTILE_M) * microtiles_across(n) +
         column / MICROTILE_N;
}
INLINE uint flag_at(uint row, uint column) {
  return row % MICROTILE_M * MICROTILE_N + column % MICROTILE_N;
}
