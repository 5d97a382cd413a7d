// C = alpha * A * B + beta * C for CPUs, in the three levels of Goto's algorithm. A work-item is
// one thread's job, and the vector unit is used through OpenCL's vector types.
//
//   multiply        walks a block of C, in k-blocks that are thin enough for the caches
//   pack            copies a k-block of B into local memory, which on a CPU stays in the core's L2
//   multiply_tile   the micro-kernel: a ROWS x COLUMNS tile of C that stays in registers
//
// Packed data is a run of panels. A panel holds COLUMNS columns of B step by step, in the order in
// which the micro-kernel reads them, and is padded with zeros at the edge. A is packed just before
// use, to stay in L1: ROWS rows as they are if they run along K, or else a strip of panels.
//
// Tuning parameters (cpu.toml has their constraints, and the cache blocks that the host applies):
//   WIDTH     floats in a vector register
//   ROWS      rows of the tile
//   VECTORS   vectors across the tile; ROWS * VECTORS + VECTORS + 1 registers are live
//   BLOCK_K   the deepest k-block
// Set by the host:
//   A_ALONG_K     1 where A's neighbours in memory run along K
//   STRIP_ROWS    rows of A that are packed at a time
#include "fast/vectors.cl"

#define COLUMNS (VECTORS * WIDTH)

// OpenCL's own prefetch() does nothing on PoCL. Clang's takes no pointer of the generic space.
#if defined(__clang__) && (defined(__x86_64__) || defined(__aarch64__)) && \
    !defined(__opencl_c_generic_address_space) && __OPENCL_C_VERSION__ != 200
#define PREFETCH(pointer) __builtin_prefetch((const void*)(size_t)(pointer), 0, 2)
#else
#define PREFETCH(pointer)
#endif

typedef struct __attribute__((packed, aligned(4), may_alias)) {
  float4 value;
} LooseFloat4;
#define FLOAT4_AT(space, pointer) (((space LooseFloat4*)(pointer))->value)

// Where packed A has row i of step k. The spare line keeps its rows in different sets of the cache.
#define A_PITCH (BLOCK_K + LINE)
#define A_PLACE(i, k) (A_ALONG_K ? A_PITCH * (i) + (k) : ROWS * (k) + (i))

// Rows past the edge repeat the last one.
INLINE void copy_rows(__global const float* restrict from, long stride, int rows, int depth,
                      __local float* restrict to) {
  for (int i = 0; i < ROWS; i++) {
    __global const float* source = from + min(i, rows - 1) * stride;
    int k = 0;
    for (; k + WIDTH <= depth; k += WIDTH)
      VECTOR_AT(__local, to + A_PLACE(i, k)) = VECTOR_AT(__global, source + k);
    for (; k < depth; k++) to[A_PLACE(i, k)] = source[k];
  }
}

// Packs rows that are neighbours in memory. They move as whole float4s, which may overlap.
INLINE void pack_strip(__global const float* restrict from, long stride, int rows, int depth,
                       __local float* restrict to) {
  for (int k = 0; k < depth; k++) {
    __global const float* source = from + k * stride;
    __local float* target = to + k * ROWS;
    if (ROWS >= 4 && rows == STRIP_ROWS) {
      FOR_EACH(i, STRIP_ROWS / LINE + 1) PREFETCH(source + 8 * stride + i * LINE);
      FOR_EACH(panel, STRIP_ROWS / ROWS) {
        FOR_EACH(j, (ROWS + 3) / 4) {
          const int i = min(4 * j, ROWS - 4);
          FLOAT4_AT(__local, target + panel * ROWS * depth + i) =
              FLOAT4_AT(__global, source + panel * ROWS + i);
        }
      }
      continue;
    }
    for (int row = 0; row < rows; row += ROWS) {
      FOR_EACH(i, ROWS) target[row * depth + i] = source[min(row + i, rows - 1)];
    }
  }
}

// Packs columns that are neighbours in memory. A few steps of K are copied across all the panels,
// so that the source is read in long runs.
INLINE void pack_adjacent_columns(__global const float* restrict from, long stride, int columns,
                                  int depth, __local float* restrict to) {
  for (int first = 0; first < depth; first += 8) {
    const int last = min(first + 8, depth);
    for (int column = 0; column < columns; column += COLUMNS) {
      const int count = columns - column;
      for (int k = first; k < last; k++) {
        __global const float* source = from + k * stride + column;
        __local float* target = to + column * depth + k * COLUMNS;
        FOR_EACH(i, (COLUMNS + LINE - 1) / LINE) PREFETCH(source + 8 * stride + i * LINE);
        if (count < COLUMNS) {
          for (int i = 0; i < COLUMNS; i++) target[i] = i < count ? source[i] : 0.0f;
        } else {
          FOR_EACH(i, VECTORS)
            VECTOR_AT(__local, target + i * WIDTH) = VECTOR_AT(__global, source + i * WIDTH);
        }
      }
    }
  }
}

// Transposes four steps of four columns, whose neighbours in memory run along K.
INLINE void transpose_square(__global const float* restrict from, long stride,
                             __local float* restrict to) {
  float4 columns[4];
  FOR_EACH(j, 4) columns[j] = FLOAT4_AT(__global, from + j * stride);
#define STEP(s) (float4)(columns[0].s, columns[1].s, columns[2].s, columns[3].s)
  const float4 steps[4] = {STEP(x), STEP(y), STEP(z), STEP(w)};
  FOR_EACH(k, 4) *(__local float4*)(to + k * COLUMNS) = steps[k];
}

// Packs columns that run along K. A cache line of each is used up at once, since a power of two as
// the stride puts them all in one set of the cache.
INLINE void pack_strided_columns(__global const float* restrict from, long stride, int columns,
                                 int depth, __local float* restrict to) {
  const int padded = (columns + COLUMNS - 1) / COLUMNS * COLUMNS;
  for (int first = 0; first < padded; first += LINE) {
    for (int k = 0; k < depth; k += LINE) {
      for (int column = first; column < min(first + LINE, padded); column += 4) {
        __local float* target = to + (column / COLUMNS * depth + k) * COLUMNS + column % COLUMNS;
        __global const float* source = from + column * stride + k;
        if (column + 4 <= columns && k + LINE <= depth) {
          FOR_EACH(j, 4) PREFETCH(source + (LINE + j) * stride);
          FOR_EACH(i, LINE / 4) transpose_square(source + 4 * i, stride, target + 4 * i * COLUMNS);
          continue;
        }
#pragma unroll 1
        for (int step = 0; step < min(LINE, depth - k); step++) {
          FOR_EACH(j, 4)
            target[step * COLUMNS + j] = column + j < columns ? source[j * stride + step] : 0.0f;
        }
      }
    }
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

// `soon` is a part of A that later tiles need, in runs too short for the hardware to see coming:
// two rows if they run along K, or else every LINE-th step of a strip.
INLINE void multiply_tile(__local const float* restrict a, __global const float* soon,
                          long soon_stride, __local const Vector* restrict b, int depth,
                          __global float* restrict c, long stride, int rows, int columns,
                          float alpha, float beta) {
  Vector sums[ROWS][VECTORS];
  FOR_EACH(i, ROWS) {
    FOR_EACH(j, VECTORS) sums[i][j] = 0.0f;
    FOR_EACH(j, (COLUMNS + LINE - 1) / LINE) PREFETCH(c + i * stride + j * LINE);
    PREFETCH(c + i * stride + COLUMNS - 1);
  }

#define ADD_STEP(k)                                                             \
  FOR_EACH(i, ROWS) {                                                           \
    FOR_EACH(j, VECTORS) sums[i][j] += a[A_PLACE(i, k)] * b[VECTORS * (k) + j]; \
  }

  long k = 0;
#pragma unroll 1
  for (; k + LINE <= depth; k += LINE) {
#if A_ALONG_K
    FOR_EACH(i, 2) PREFETCH(soon + i * soon_stride + k);
#else
    FOR_EACH(i, STRIP_ROWS / LINE + 1) PREFETCH(soon + k * soon_stride + i * LINE);
#endif
#pragma unroll 4
    for (int step = 0; step < LINE; step++) ADD_STEP(k + step)
  }
#pragma unroll 1
  for (; k < depth; k++) ADD_STEP(k)

  if (rows < ROWS || columns < COLUMNS) {
    Vector tile[ROWS][VECTORS];
    FOR_EACH(i, ROWS) {
      FOR_EACH(j, VECTORS) tile[i][j] = alpha * sums[i][j];
    }
    update_edge((const float*)tile, c, stride, min(rows, ROWS), min(columns, COLUMNS), beta);
  } else if (beta == 0.0f) {
    FOR_EACH(i, ROWS) {
      FOR_EACH(j, VECTORS) VECTOR_AT(__global, c + i * stride + j * WIDTH) = alpha * sums[i][j];
    }
  } else {
    FOR_EACH(i, ROWS) {
      FOR_EACH(j, VECTORS) {
        __global float* to = c + i * stride + j * WIDTH;
        VECTOR_AT(__global, to) = alpha * sums[i][j] + beta * VECTOR_AT(__global, to);
      }
    }
  }
}

// Dimensions 0 and 1 count blocks down and across C, and 2 the batch.
__kernel __attribute__((reqd_work_group_size(1, 1, 1))) void multiply(
    __global const float* A, long a_offset, long a_stride, long a_batch_stride,
    __global const float* B, long b_offset, long b_stride, long b_batch_stride, int b_along_k,
    __global float* C, long c_offset, long c_stride, long c_batch_stride, int M, int N, int K,
    int depth, float alpha, float beta, __local float* packed_a, __local Vector* packed_b) {
  const long top = share_start(get_global_id(0), get_global_size(0), M, ROWS);
  const long bottom = share_start(get_global_id(0) + 1, get_global_size(0), M, ROWS);
  const long left = share_start(get_global_id(1), get_global_size(1), N, COLUMNS);
  const int columns = share_start(get_global_id(1) + 1, get_global_size(1), N, COLUMNS) - left;
  const long matrix = get_global_id(2);
  A += a_offset + matrix * a_batch_stride;
  B += b_offset + matrix * b_batch_stride;
  C += c_offset + matrix * c_batch_stride + left;

  for (long k = 0; k < K; k += depth) {
    const int steps = min((long)depth, K - k);
    if (b_along_k) {
      pack_strided_columns(B + left * b_stride + k, b_stride, columns, steps,
                           (__local float*)packed_b);
    } else {
      pack_adjacent_columns(B + k * b_stride + left, b_stride, columns, steps,
                            (__local float*)packed_b);
    }
    for (long row = top; row < bottom; row += ROWS) {
#if A_ALONG_K
      copy_rows(A + row * a_stride + k, a_stride, bottom - row, steps, packed_a);
      __local const float* a = packed_a;
#else
      const int in_strip = (row - top) % STRIP_ROWS;
      if (in_strip == 0) {
        pack_strip(A + k * a_stride + row, a_stride, min(bottom - row, (long)STRIP_ROWS), steps,
                   packed_a);
      }
      __local const float* a = packed_a + in_strip * steps;
#endif
      for (int column = 0; column < columns; column += COLUMNS) {
        const int later_tiles = (columns - column - 1) / COLUMNS;
#if A_ALONG_K
        // The last tiles of these rows fetch the next rows, two each.
        const long soon = (row + ROWS + max(0, ROWS - 2 * (later_tiles + 1))) * a_stride + k;
#else
        // The last LINE tiles of this strip fetch the next strip.
        const int later_rows = (STRIP_ROWS - in_strip) / ROWS - 1;
        const int step =
            max(0, LINE - 1 - later_tiles - later_rows * ((columns - 1) / COLUMNS + 1));
        const long soon = (k + step) * a_stride + row - in_strip + STRIP_ROWS;
#endif
        multiply_tile(a, A + soon, a_stride, packed_b + column / WIDTH * steps, steps,
                      C + row * c_stride + column, c_stride, bottom - row, columns - column, alpha,
                      k == 0 ? beta : 1.0f);
      }
    }
  }
}
