// The micro-kernel of cpu.cl: a tile of ROWS x COLUMNS sums that stays in registers. While it
// computes, it prefetches what comes next, a little at a time.
#include "fast/cpu_pack.cl"

#define STEPS 8  // along K between prefetches

// Walks over some runs of memory, a cache line at a time.
typedef struct {
  __global const float* run;
  long stride;
  int runs, length;
  int place;  // in this run
  int rate;   // lines for every STEPS steps
} Prefetcher;

INLINE Prefetcher prefetcher_of(__global const float* first, long stride, int runs, int length) {
  const bool is_aligned = ((size_t)first / sizeof(float) | stride) % LINE == 0;
  const Prefetcher each = {first, stride, runs, is_aligned ? length : length + LINE - 1, 0, 0};
  const Prefetcher joined = {first, 0, 1, runs * length, 0, 0};
  return stride == length ? joined : each;
}

INLINE int lines_of(Prefetcher p) { return p.runs * ((p.length + LINE - 1) / LINE); }

INLINE void advance(Prefetcher* p) {
#pragma unroll 1
  for (int i = 0; i < p->rate; i++) {
    PREFETCH(p->run + p->place);
    p->place += LINE;
    if (p->place < p->length) continue;
    p->place = 0;
    p->run += p->stride;
    if (--p->runs == 0) p->rate = 0;
  }
}

// A is read where it lies if its rows run along K. Rows past the edge then repeat the last.
#if A_ALONG_K
#define A_SPACE __global
#define A_ELEMENT(i, k) a_rows[i][k]
#else
#define A_SPACE __local
#define A_ELEMENT(i, k) a[(k)*ROWS + (i)]
#endif

typedef struct {
  __global float* corner;
  __global const float* next;  // the corner of the next tile
  long stride;
  int rows, columns;  // from the corner to the edges
  float alpha, beta;
} TileOfC;

static __attribute__((noinline)) void update_edge(const Vector* sums, int vectors, TileOfC c) {
  for (int i = 0; i < min(c.rows, ROWS); i++) {
    for (int j = 0; j < vectors; j++) {
      update_floats(c.corner + i * c.stride + j * WIDTH, 1, c.columns - j * WIDTH,
                    sums[i * VECTORS + j], c.beta);
    }
  }
}

// `vectors` must be a constant: it is below VECTORS only at the right edge.
INLINE void multiply_tile(int vectors, A_SPACE const float* a, long a_stride,
                          __local const Vector* b, int depth, TileOfC c, Prefetcher* next_a,
                          Prefetcher* next_b) {
  A_SPACE const float* a_rows[ROWS];
  Vector sums[ROWS][VECTORS];
  FOR_EACH(i, ROWS) {
    a_rows[i] = a + min(i, c.rows - 1) * a_stride;
    FOR_EACH(j, VECTORS) sums[i][j] = 0.0f;
  }

#define ADD_STEP(k)                                                          \
  FOR_EACH(i, ROWS) {                                                        \
    FOR_EACH(j, VECTORS)                                                     \
      if (j < vectors) sums[i][j] += A_ELEMENT(i, k) * b[vectors * (k) + j]; \
  }

  long k = 0;
#pragma unroll 1
  for (; k + STEPS <= depth; k += STEPS) {
    if (k < ROWS * STEPS) {
      FOR_EACH(j, (COLUMNS + LINE - 1) / LINE)
        if (j * LINE < vectors * WIDTH) PREFETCH(c.next + j * LINE);
      PREFETCH(c.next + vectors * WIDTH - 1);
      c.next += c.stride;
    }
    advance(next_a);
    advance(next_b);
#pragma unroll 4
    for (int step = 0; step < STEPS; step++) ADD_STEP(k + step)
  }
#pragma unroll 1
  for (; k < depth; k++) ADD_STEP(k)

  if (c.rows < ROWS || c.columns < vectors * WIDTH) {
    Vector tile[ROWS][VECTORS];
    FOR_EACH(i, ROWS) {
      FOR_EACH(j, VECTORS)
        if (j < vectors) tile[i][j] = c.alpha * sums[i][j];
    }
    update_edge(tile[0], vectors, c);
    return;
  }
#define UPDATE_ALL(beta)                                                                          \
  FOR_EACH(i, ROWS) {                                                                             \
    FOR_EACH(j, VECTORS) {                                                                        \
      if (j < vectors)                                                                            \
        update_floats(c.corner + i * c.stride + j * WIDTH, 1, WIDTH, c.alpha * sums[i][j], beta); \
    }                                                                                             \
  }
  if (c.beta == 0.0f) {
    UPDATE_ALL(0.0f)
  } else {
    UPDATE_ALL(c.beta)
  }
}
