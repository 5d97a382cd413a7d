// C = alpha * A * B + beta * C for CPUs, in the three layers of Goto's algorithm. A work-item is
// one thread's job, and the vector unit is used through OpenCL's vector types.
//
//   pack            copies A and B into panels, in the order in which the micro-kernel reads them
//   multiply        walks a block of C so that a panel of A stays in L1 and B's panels in L2
//   multiply_tile   the micro-kernel: a ROWS x COLUMNS tile of C that stays in registers
//
// A packed operand is a run of layers, each `depth` steps of K (the last may have fewer). A layer
// is a run of panels, and a panel holds ROWS rows of A, or COLUMNS columns of B, step by step.
// Panels at the edge are padded with zeros, so only the update of C needs a bounds check.
//
// Tuning parameters (cpu.toml has their constraints, and the cache blocks that the host applies):
//   WIDTH     floats in a vector register
//   ROWS      rows of the tile
//   VECTORS   vectors across the tile; ROWS * VECTORS + VECTORS + 1 registers are live

#define JOIN_(a, b) a##b
#define JOIN(a, b) JOIN_(a, b)
#define COLUMNS (VECTORS * WIDTH)
#define FOR_EACH(index, count) _Pragma("unroll") for (int index = 0; index < (count); index++)
#define INLINE static inline __attribute__((always_inline))

typedef JOIN(float, WIDTH) Vector;
// A vector at any float's address. Some drivers split vload and vstore into narrower accesses.
typedef struct __attribute__((packed, aligned(4))) {
  Vector value;
} LooseVector;
#define VECTOR_AT(pointer) (((__global LooseVector*)(pointer))->value)

// OpenCL's own prefetch() does nothing on PoCL. Clang's takes no pointer of the generic space.
#if defined(__clang__) && (defined(__x86_64__) || defined(__aarch64__)) && \
    !defined(__opencl_c_generic_address_space) && __OPENCL_C_VERSION__ != 200
#define PREFETCH(pointer) __builtin_prefetch((const void*)(size_t)(pointer))
#else
#define PREFETCH(pointer) prefetch(pointer, 1)
#endif

// Lines are rows of A or columns of B. Where they are neighbours in memory, a few steps of K are
// copied across all the panels, so that the source is read in long runs.
INLINE void pack_adjacent_lines(__global const float* restrict from, long stride, int lines,
                                int depth, __global float* restrict to, int width) {
  for (int first = 0; first < depth; first += 8) {
    const int last = min(first + 8, depth);
    for (int line = 0; line < lines; line += width) {
      const int count = lines - line;
      for (int k = first; k < last; k++) {
        __global const float* source = from + k * stride + line;
        __global float* target = to + (long)line * depth + k * width;
        if (count < width) {
          for (int i = 0; i < width; i++) target[i] = i < count ? source[i] : 0.0f;
        } else if (width % WIDTH == 0) {
          FOR_EACH(i, width / WIDTH) VECTOR_AT(target + i * WIDTH) = VECTOR_AT(source + i * WIDTH);
        } else {
          FOR_EACH(i, width) target[i] = source[i];
        }
      }
    }
  }
}

// Where neighbours in memory run along K, each panel interleaves its lines.
INLINE void pack_strided_lines(__global const float* restrict from, long stride, int lines,
                               int depth, __global float* restrict to, int width) {
  for (int line = 0; line < lines; line += width) {
    const int count = lines - line;
    __global const float* source = from + line * stride;
    __global float* target = to + (long)line * depth;
    if (count < width) {
      for (int k = 0; k < depth; k++) {
        for (int i = 0; i < width; i++)
          target[k * width + i] = i < count ? source[i * stride + k] : 0.0f;
      }
    } else {
      for (int k = 0; k < depth; k++) {
        FOR_EACH(i, width) target[k * width + i] = source[i * stride + k];
      }
    }
  }
}

// Packs the `job`-th run of `job_lines` lines, in the layer that the work-item was given.
INLINE void pack_job(__global const float* from, long stride, bool along_k, int extent, int K,
                     int depth, __global float* to, int width, int job, int job_lines) {
  const long padded = ((extent - 1) / width + 1L) * width;
  const int line = job * job_lines;
  const int lines = min(job_lines, extent - line);
  const int k = get_global_id(1) * depth;
  const int steps = min(depth, K - k);
  to += (get_global_id(2) * K + k) * padded + (long)line * steps;
  if (along_k) {
    pack_strided_lines(from + line * stride + k, stride, lines, steps, to, width);
  } else {
    pack_adjacent_lines(from + k * stride + line, stride, lines, steps, to, width);
  }
}

// Dimension 0 counts the jobs of B and then those of A, 1 the layers, and 2 the batch.
__kernel __attribute__((reqd_work_group_size(1, 1, 1))) void pack(
    __global const float* A, long a_offset, long a_stride, long a_batch_stride, int a_along_k,
    __global const float* B, long b_offset, long b_stride, long b_batch_stride, int b_along_k,
    __global float* packed_a, __global float* packed_b, int M, int N, int K, int depth,
    int job_rows, int job_columns) {
  const long matrix = get_global_id(2);
  const int b_jobs = (N - 1) / job_columns + 1;
  const int job = get_global_id(0);
  if (job < b_jobs) {
    pack_job(B + b_offset + matrix * b_batch_stride, b_stride, b_along_k, N, K, depth, packed_b,
             COLUMNS, job, job_columns);
  } else {
    pack_job(A + a_offset + matrix * a_batch_stride, a_stride, a_along_k, M, K, depth, packed_a,
             ROWS, job - b_jobs, job_rows);
  }
}

// Updates the part of a tile that lies inside C. With beta = 0, C is not read.
static __attribute__((noinline)) void update_edge(const float* tile, __global float* c, long stride,
                                                  int rows, int columns, float beta) {
  for (int i = 0; i < rows; i++) {
    for (int j = 0; j < columns; j++) {
      const float value = tile[i * COLUMNS + j];
      c[i * stride + j] = beta == 0.0f ? value : value + beta * c[i * stride + j];
    }
  }
}

INLINE void multiply_tile(__global const float* restrict a, __global const Vector* restrict b,
                          int depth, __global float* restrict c, long stride, int rows, int columns,
                          float alpha, float beta) {
  Vector sums[ROWS][VECTORS];
  FOR_EACH(i, ROWS) {
    FOR_EACH(j, VECTORS) sums[i][j] = 0.0f;
    FOR_EACH(j, (COLUMNS + 15) / 16) PREFETCH(c + i * stride + 16 * j);
    PREFETCH(c + i * stride + COLUMNS - 1);
  }
#pragma unroll 4
  for (int k = 0; k < depth; k++, a += ROWS, b += VECTORS) {
    FOR_EACH(i, ROWS) {
      FOR_EACH(j, VECTORS) sums[i][j] += a[i] * b[j];
    }
  }
  if (rows < ROWS || columns < COLUMNS) {
    Vector tile[ROWS][VECTORS];
    FOR_EACH(i, ROWS) {
      FOR_EACH(j, VECTORS) tile[i][j] = alpha * sums[i][j];
    }
    update_edge((const float*)tile, c, stride, min(rows, ROWS), min(columns, COLUMNS), beta);
  } else if (beta == 0.0f) {
    FOR_EACH(i, ROWS) {
      FOR_EACH(j, VECTORS) VECTOR_AT(c + i * stride + j * WIDTH) = alpha * sums[i][j];
    }
  } else {
    FOR_EACH(i, ROWS) {
      FOR_EACH(j, VECTORS) {
        __global float* to = c + i * stride + j * WIDTH;
        VECTOR_AT(to) = alpha * sums[i][j] + beta * VECTOR_AT(to);
      }
    }
  }
}

// Dimensions 0 and 1 count blocks down and across C, and 2 the batch. The blocks of a dimension
// share its panels out as evenly as they can.
__kernel __attribute__((reqd_work_group_size(1, 1, 1))) void multiply(
    __global const float* packed_a, __global const float* packed_b, __global float* C,
    long c_offset, long c_stride, long c_batch_stride, int M, int N, int K, int depth, float alpha,
    float beta) {
  const long a_panels = (M - 1) / ROWS + 1;
  const long b_panels = (N - 1) / COLUMNS + 1;
  const long top = a_panels * get_global_id(0) / get_global_size(0) * ROWS;
  const long bottom = a_panels * (get_global_id(0) + 1) / get_global_size(0) * ROWS;
  const long left = b_panels * get_global_id(1) / get_global_size(1) * COLUMNS;
  const long right = b_panels * (get_global_id(1) + 1) / get_global_size(1) * COLUMNS;
  const long matrix = get_global_id(2);
  C += c_offset + matrix * c_batch_stride;

  for (int k = 0; k < K; k += depth) {
    const int steps = min(depth, K - k);
    __global const float* a_layer = packed_a + (matrix * K + k) * a_panels * ROWS;
    __global const float* b_layer = packed_b + (matrix * K + k) * b_panels * COLUMNS;
    for (long row = top; row < bottom; row += ROWS) {
      for (long column = left; column < right; column += COLUMNS) {
        multiply_tile(a_layer + row * steps, (__global const Vector*)(b_layer + column * steps),
                      steps, C + row * c_stride + column, c_stride, M - row, N - column, alpha,
                      k == 0 ? beta : 1.0f);
      }
    }
  }
}
