// The steps that sgemm adds round a kernel which needs its matrices padded or transposed. A line is
// a row of a row-major matrix, or a column of a column-major one.

// Copies as much of `in` as fits, and fills the rest of `out` with zeros.
__kernel void pad(int in_lines, int in_length, int in_stride, __global const float* in,
                  int out_length, int out_stride, __global float* out) {
  const int place = get_global_id(0);
  const int line = get_global_id(1);
  if (place >= out_length) return;
  const bool is_inside = line < in_lines && place < in_length;
  out[line * out_stride + place] = is_inside ? in[line * in_stride + place] : 0.0f;
}

#define SIDE 32
#define ITEM_ROWS 4

// Through a tile, so that both the loads and the stores are along lines.
__kernel void transpose(int lines, int length, __global const float* in, __global float* out) {
  __local float tile[SIDE][SIDE + 1];
  const int x = get_local_id(0);
  const int first_place = get_group_id(0) * SIDE;
  const int first_line = get_group_id(1) * SIDE;
  for (int y = get_local_id(1); y < SIDE; y += ITEM_ROWS) {
    if (first_line + y < lines && first_place + x < length)
      tile[y][x] = in[(first_line + y) * length + first_place + x];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int y = get_local_id(1); y < SIDE; y += ITEM_ROWS) {
    if (first_place + y < length && first_line + x < lines)
      out[(first_place + y) * lines + first_line + x] = tile[x][y];
  }
}
