// Decides whether a sum from the tensor cores is known to be accurate. docs/split.md derives it.
//
// A k-block of a line is lossy if it has an element so far below its largest that FP16 runs out of
// exponents for the low part. Such an element is off by up to 2^-25 of its line's scale, and meets
// a factor below 2^15 of the other line's. That loss is harmless if the sum of |a||b| is large
// enough, and |c| is a lower bound on that sum.
#include "common/basics.cl"

// host/gemm/packing.h has the same members, and packing.cpp works them out from K.
typedef struct {
  float lossy_below;    // the magnitude of a scaled element
  float need_per_loss;  // the sum of |a||b| that makes a unit of loss harmless
} Tolerance;

// Over a line's k-blocks so far, .x is the largest scale, and .y is the sum of the scales of the
// lossy ones. Both start at 0.
typedef float2 Bound;

INLINE Bound with_scale(Bound bound, float scale) {
  return (Bound)(fmax(bound.x, fabs(scale)), bound.y + fmax(-scale, 0.0f));
}

// The least sum of |a||b| that certifies an element. It is 0 if neither line is lossy.
INLINE float needed_magnitude(Tolerance tolerance, Bound row, Bound column) {
  row *= tolerance.need_per_loss;
  return row.y * column.x + row.x * column.y;
}
