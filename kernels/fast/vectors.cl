// What the CPU kernels share. WIDTH is the number of floats in a vector register.
#include "common/basics.cl"

#define LINE 16  // floats in a cache line

typedef JOIN(float, WIDTH) Vector;
// A vector at any float's address. Some drivers split vload and vstore into narrower accesses.
typedef struct __attribute__((packed, aligned(4), may_alias)) {
  Vector value;
} LooseVector;
#define VECTOR_AT(space, pointer) (((space LooseVector*)(pointer))->value)

// Where the `part`-th of `parts` even shares of `extent` starts, in whole panels of `width`.
INLINE long share_start(long part, long parts, int extent, int width) {
  return min(((extent - 1) / width + 1) * part / parts * width, (long)extent);
}
