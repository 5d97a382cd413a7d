// What the CPU kernels share. WIDTH is the number of floats in a vector register.
#include "common/basics.cl"

#define LINE 16  // floats in a cache line

// PoCL compiles straight for the CPU, and so has Clang's built-in functions.
#if defined(__clang__) && (defined(__x86_64__) || defined(__aarch64__))
#define HAS_CLANG_BUILTINS
#endif

// Into L2. OpenCL's own prefetch() does nothing on PoCL.
#ifdef HAS_CLANG_BUILTINS
#define PREFETCH(pointer) __builtin_prefetch((const __private void*)(size_t)(pointer), 0, 2)
#else
#define PREFETCH(pointer) prefetch(pointer, 1)
#endif

typedef JOIN(float, WIDTH) Vector;
// A vector at any float's address. Some drivers split vload and vstore into narrower accesses.
typedef struct __attribute__((packed, aligned(4), may_alias)) {
  Vector value;
} LooseVector;
#define VECTOR_AT(space, pointer) (((space LooseVector*)(pointer))->value)

// A work-group is one thread. The hint stops Intel's compiler vectorising across work-items.
#define THREAD_KERNEL __kernel __attribute__((reqd_work_group_size(1, 1, 1), vec_type_hint(Vector)))

// C = value + beta * C, for the first `count` floats of a vector. With beta = 0, C is not read.
INLINE void update_floats(__global float* c, long stride, int count, Vector value, float beta) {
  if (count >= WIDTH && stride == 1) {
    VECTOR_AT(__global, c) = beta == 0.0f ? value : value + beta * VECTOR_AT(__global, c);
    return;
  }
  float values[WIDTH];
  VECTOR_AT(__private, values) = value;
#pragma unroll 1
  for (int i = 0; i < min(count, WIDTH); i++)
    c[i * stride] = beta == 0.0f ? values[i] : values[i] + beta * c[i * stride];
}
