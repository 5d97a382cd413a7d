// What all the library's kernels share.

#define FOR_EACH(index, count) _Pragma("unroll") for (int index = 0; index < (count); index++)
#define INLINE static inline __attribute__((always_inline))
#define JOIN_(a, b) a##b
#define JOIN(a, b) JOIN_(a, b)
#define LARGER(a, b) ((a) > (b) ? (a) : (b))
#define SMALLER(a, b) ((a) < (b) ? (a) : (b))

// NVIDIA's assembler heeds no limit on registers if it is told the size of a work-group.
#ifdef LIMITS_REGISTERS
#define GROUP_OF(items)
#else
#define GROUP_OF(items) __attribute__((reqd_work_group_size(items, 1, 1)))
#endif

// Where the matrices of a batch lie in their buffer, in floats.
typedef struct {
  long offset;
  long line;  // from one run of neighbours to the next
  long batch;
} Strides;
