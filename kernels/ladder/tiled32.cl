// Step 2: share what is read. A work-group computes a TILE x TILE tile of C.
//
// All of a tile's elements need the same rows of A and columns of B. The work-group copies them to
// local memory a square at a time, so each float from global memory now serves TILE products.
// Each product still reads two floats from local memory, and that is the new limit.

// The side of the tiles of A, B and C.
#define TILE 32
// The work-group is TILE wide and GROUP_ROWS high. Many devices allow only 256 work-items in a
// group, fewer than 32 x 32, so each work-item takes every GROUP_ROWS-th row of its column.
#define GROUP_ROWS 8

#define ROWS (TILE / GROUP_ROWS)

__kernel void sgemm(__global const float* A, __global const float* B, __global float* C, int M,
                    int N, int K) {
  __local float a_tile[TILE][TILE];
  __local float b_tile[TILE][TILE];

  const int x = get_local_id(0);
  const int y = get_local_id(1);
  const size_t column = get_group_id(0) * TILE + x;
  const size_t top = get_group_id(1) * TILE;

  float sums[ROWS] = {0.0f};
  for (size_t depth = 0; depth < K; depth += TILE) {
    // Past the edge of a matrix the tiles hold zeros, which add nothing. A work-item outside C
    // must not return early: the others need its loads, and every one must reach each barrier.
    for (int r = 0; r < ROWS; r++) {
      const int i = y + r * GROUP_ROWS;
      a_tile[i][x] = top + i < M && depth + x < K ? A[(top + i) * K + depth + x] : 0.0f;
      b_tile[i][x] = depth + i < K && column < N ? B[(depth + i) * N + column] : 0.0f;
    }
    barrier(CLK_LOCAL_MEM_FENCE);  // the tiles are whole

    for (int r = 0; r < ROWS; r++) {
      for (int k = 0; k < TILE; k++) sums[r] += a_tile[y + r * GROUP_ROWS][k] * b_tile[k][x];
    }
    barrier(CLK_LOCAL_MEM_FENCE);  // nobody reads them any more
  }

  for (int r = 0; r < ROWS; r++) {
    const size_t row = top + y + r * GROUP_ROWS;
    if (row < M && column < N) C[row * N + column] = sums[r];
  }
}
