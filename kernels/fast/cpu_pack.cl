// Packs the operands of cpu.cl into local memory, which on a CPU stays in the core's own caches.
//
// Packed data is a run of panels. A panel holds COLUMNS columns of B, or ROWS rows of A, step by
// step along K, in the order in which the micro-kernel reads them.
#include "fast/cpu_vectors.cl"

#define COLUMNS (VECTORS * WIDTH)
#define STRIP_ROWS (8 * ROWS)

typedef struct __attribute__((packed, aligned(4), may_alias)) {
  float4 value;
} LooseFloat4;
#define FLOAT4_AT(space, pointer) (((space LooseFloat4*)(pointer))->value)

// The floats in a step of the panel that has these columns left. The last is padded with zeros.
INLINE int panel_width(int columns) { return min(COLUMNS, (columns + WIDTH - 1) / WIDTH * WIDTH); }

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

INLINE Vector padded_vector(__global const float* from, int count) {
  float values[WIDTH];
  FOR_EACH(i, WIDTH) values[i] = i < count ? from[i] : 0.0f;
  return VECTOR_AT(__private, values);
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
        __local float* target = to + column * depth + k * panel_width(count);
        FOR_EACH(i, VECTORS) {
          if (i * WIDTH >= count) break;
          if (i * WIDTH % LINE == 0) PREFETCH(source + 8 * stride + i * WIDTH);
          ((__local Vector*)target)[i] = (i + 1) * WIDTH <= count
                                             ? VECTOR_AT(__global, source + i * WIDTH)
                                             : padded_vector(source + i * WIDTH, count - i * WIDTH);
        }
      }
    }
  }
}

// Transposes four steps of four columns, whose neighbours in memory run along K.
INLINE void transpose_square(__global const float* restrict from, long stride,
                             __local float* restrict to, int width) {
  float4 columns[4];
  FOR_EACH(j, 4) columns[j] = FLOAT4_AT(__global, from + j * stride);
#define STEP(s) (float4)(columns[0].s, columns[1].s, columns[2].s, columns[3].s)
  const float4 steps[4] = {STEP(x), STEP(y), STEP(z), STEP(w)};
  FOR_EACH(k, 4) *(__local float4*)(to + k * width) = steps[k];
}

// Packs columns that run along K. A cache line of each is used up at once, since a power of two as
// the stride puts them all in one set of the cache.
INLINE void pack_strided_columns(__global const float* restrict from, long stride, int columns,
                                 int depth, __local float* restrict to) {
  const int padded = (columns + WIDTH - 1) / WIDTH * WIDTH;
  for (int first = 0; first < padded; first += LINE) {
    for (int k = 0; k < depth; k += LINE) {
      for (int column = first; column < min(first + LINE, padded); column += 4) {
        const int left = column / COLUMNS * COLUMNS;
        const int width = panel_width(columns - left);
        __local float* target = to + left * depth + k * width + column - left;
        __global const float* source = from + column * stride + k;
        if (column + 4 <= columns && k + LINE <= depth) {
          FOR_EACH(j, 4) PREFETCH(source + (LINE + j) * stride);
          FOR_EACH(i, LINE / 4)
            transpose_square(source + 4 * i, stride, target + 4 * i * width, width);
          continue;
        }
#pragma unroll 1
        for (int step = 0; step < min(LINE, depth - k); step++) {
          FOR_EACH(j, 4)
            target[step * width + j] = column + j < columns ? source[j * stride + step] : 0.0f;
        }
      }
    }
  }
}
