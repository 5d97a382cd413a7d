// The epilogue stores the sums that the certificate passes, and flags the others for repair.cl.
// Those leave C as it was, so that beta is applied once; among partial sums they are NaN.
#include "split/tile.cl"

// A mask has a bit for each sum of a thread tile: 32 * row + 4 * vector + the place in the vector.
typedef ulong Mask;

INLINE int column_of_bit(int bit) { return bit % 32 / 4 * 16 + bit % 4; }
INLINE bool has_bit(Mask mask, int row, int q, int place) {
  return ((uint)(mask >> 32 * row) & 1u << (4 * q + place)) != 0;
}

// Selects the sums that lie within so many rows and columns of the thread tile's corner.
INLINE Mask inside_mask(int rows, int columns) {
  const uint count = clamp(columns / 16 * 4 + min(columns % 16, 4), 0, 4 * ROW_VECTORS);
  const uint bits = (uint)(((ulong)1 << count) - 1);
  return upsample(rows > 1 ? bits : 0, rows > 0 ? bits : 0);
}

INLINE float sum_at(const Sums* sums, int row, int q, int place) {
  const float4 vec = sums->vectors[row][q];
  return place == 0 ? vec.x : place == 1 ? vec.y : place == 2 ? vec.z : vec.w;
}

// `column_bounds` start at the work-item's first column.
INLINE Mask uncertified(const Sums* sums, __local const Bound* column_bounds, Tolerance tolerance,
                        float largest) {
  float2 total = 0.0f;
  float2 loss = (float2)(sums->bounds[0].y, sums->bounds[1].y);
  FOR_EACH(q, ROW_VECTORS) {
    FOR_EACH(place, 4) {
      total += fabs((float2)(sum_at(sums, 0, q, place), sum_at(sums, 1, q, place)));
    }
    __local const float4* pairs = (__local const float4*)(column_bounds + 16 * q);
    loss += pairs[0].odd + pairs[1].odd;
  }
  if (loss.x + loss.y == 0.0f && total.x + total.y <= largest) return 0;

  uint bits[2] = {0, 0};
  FOR_EACH(bit, 4 * ROW_VECTORS) {
    // Read again, or all would be kept in registers from above.
    const Bound column = ((volatile __local const Bound*)column_bounds)[column_of_bit(bit)];
    FOR_EACH(row, 2) {
      const float magnitude = fabs(sum_at(sums, row, bit / 4, bit % 4));
      const float need = needed_magnitude(tolerance, sums->bounds[row], column);
      if (!(magnitude >= need && magnitude <= largest)) bits[row] |= 1u << bit;
    }
  }
  return upsample(bits[1], bits[0]);
}

// Most sums that fail have merely cancelled, and a few of their terms show that the sum of |a||b|
// is large enough. The rounds are limited, as the rest of the warp waits.
#define ROUNDS 6
#define ROUND_TERMS 16

INLINE Mask recheck_by_terms(Mask failed, const Sums* sums, __local const Bound* column_bounds,
                             Tolerance tolerance, __global const float* first_row_at, Source rows,
                             __global const float* first_column_at, Source columns, int first,
                             int depths) {
  int rounds = ROUNDS;
#pragma unroll 1
  for (Mask left = failed; left != 0 && rounds > 0;) {
    const int bit = 63 - (int)clz(left);
    left ^= (Mask)1 << bit;
    const int column = column_of_bit(bit);
    const float need = needed_magnitude(tolerance, bit < 32 ? sums->bounds[0] : sums->bounds[1],
                                        column_bounds[column]);
    __global const float* a =
        first_row_at + bit / 32 * rows.line_stride + first * rows.depth_stride;
    __global const float* b =
        first_column_at + column * columns.line_stride + first * columns.depth_stride;
    float magnitude = 0.0f;
#pragma unroll 1
    for (int rest = depths; rest > 0 && rounds > 0 && !(magnitude > need); rest -= ROUND_TERMS) {
      FOR_EACH(i, ROUND_TERMS) {
        magnitude += fabs((i < rest ? *a : 0.0f) * (i < rest ? *b : 0.0f));
        a += rows.depth_stride;
        b += columns.depth_stride;
      }
      rounds--;
    }
    if (magnitude > need) failed ^= (Mask)1 << bit;
  }
  return failed;
}

INLINE bool are_all_within(const Sums* sums, Mask mask, float largest) {
  bool within = true;
  FOR_EACH(i, 8 * ROW_VECTORS) {
    const int row = i % 2, q = i / 8, place = i / 2 % 4;
    within &= !has_bit(mask, row, q, place) | (fabs(sum_at(sums, row, q, place)) <= largest);
  }
  return within;
}

// `row` and `column` are those of the thread tile's corner in its product. Each pair of its vectors
// lies in one microtile.
INLINE void set_flags(Mask mask, Schedule s, int product, uint row, uint column,
                      __global uint* flags, __global PanelCounts* counts) {
  uint before[ROW_VECTORS];
  FOR_EACH(q, ROW_VECTORS) {
    const uint even = (uint)(mask >> 4 * q) & 15, odd = (uint)(mask >> (32 + 4 * q)) & 15;
#define DOWNWARDS(vec) ((vec)*0x00204081 & 0x01010101)
    const uint bits =
        TRANSPOSED ? DOWNWARDS(even) | DOWNWARDS(odd) << 1 : even | odd << MICROTILE_N;
    const uint i = TRANSPOSED ? column + 16 * q : row, j = TRANSPOSED ? row : column + 16 * q;
    before[q] = 1;
    if (bits != 0)
      before[q] = atomic_or(flags + microtile_at(s.m, s.n, product, i, j), bits << flag_at(i, j));
  }
  uint fresh = 0;
  FOR_EACH(q, ROW_VECTORS) fresh += before[q] == 0;
  if (fresh > 0) atomic_add(&counts->microtiles, fresh);
}

// Writes the sums whose bits are `wanted`. With `in_vectors`, only a vector's first bit counts.
INLINE void write_sums(Sums* sums, Output output, int row, int column, Mask wanted,
                       bool in_vectors) {
  const long row_stride = TRANSPOSED ? 1 : output.line_stride;
  const long column_stride = TRANSPOSED ? output.line_stride : 1;
  __global float* corner = output.corner + row * row_stride + column * column_stride;
#define AT(r, q, place) (corner + (r)*row_stride + (16 * (q) + (place)) * column_stride)
#define VALUE(r, q, place) ((float*)&sums->vectors[r][q])[place]
  FOR_EACH(i, 2 * ROW_VECTORS) sums->vectors[i % 2][i / 2] *= output.alpha;
  // All of C is read before the first store, which the compiler will not move a load past.
  if (output.beta != 0.0f && in_vectors && !TRANSPOSED) {
    FOR_EACH(i, 2 * ROW_VECTORS) {
      const int r = i % 2, q = i / 2;
      sums->vectors[r][q] +=
          output.beta * (has_bit(wanted, r, q, 0) ? *(__global float4*)AT(r, q, 0) : 0.0f);
    }
  } else if (output.beta != 0.0f) {
    FOR_EACH(i, 8 * ROW_VECTORS) {
      const int r = i % 2, q = i / 8, place = i / 2 % 4;
      VALUE(r, q, place) += output.beta * (has_bit(wanted, r, q, place) ? *AT(r, q, place) : 0.0f);
    }
  }
  if (!in_vectors) {
    FOR_EACH(i, 8 * ROW_VECTORS) {
      const int r = i % 2, q = i / 8, place = i / 2 % 4;
      if (has_bit(wanted, r, q, place)) *AT(r, q, place) = VALUE(r, q, place);
    }
  } else if (TRANSPOSED) {
    FOR_EACH(i, 4 * ROW_VECTORS) {
      const int q = i / 4, place = i % 4;
      if (has_bit(wanted, 0, q, place))
        *(__global float2*)AT(0, q, place) = (float2)(VALUE(0, q, place), VALUE(1, q, place));
    }
  } else {
    FOR_EACH(i, 2 * ROW_VECTORS) {
      const int r = i / ROW_VECTORS, q = i % ROW_VECTORS;
      if (has_bit(wanted, r, q, 0)) *(__global float4*)AT(r, q, 0) = sums->vectors[r][q];
    }
  }
}

// Ends a work unit for 16 rows of a warp tile, which start at `top` and `left` in the block tile.
// `column_bounds` are the block tile's.
INLINE void store_sums(MULTIPLY_PARAMETERS, WorkUnit unit, int top, int left, Sums* sums,
                       __local const Bound* column_bounds) {
  const int row = top + own_lane() / 4 * 2, column = left + own_lane() % 4 * 4;
  const uint line = first_row(unit.tile) + row, other_line = first_column(unit.tile) + column;
  const bool is_partial = unit.slot >= 0;
  // Partial sums must have room to be added up.
  const float largest = is_partial ? 0x1p112f : FLT_MAX;
  Mask wanted = inside_mask(rows.extent - line, columns.extent - other_line);
  Mask failed = wanted & uncertified(sums, column_bounds + column, tolerance, largest);
  if (failed != 0) {
    const int product = unit.tile.product;
    if (popcount(failed) <= ROUNDS && are_all_within(sums, failed, largest)) {
      const int first = unit.first_k_block * K_BLOCK_DEPTH;
      failed = recheck_by_terms(failed, sums, column_bounds + column, tolerance,
                                line_of(Rows, rows, product, line), rows,
                                line_of(Columns, columns, product, other_line), columns, first,
                                min(K_BLOCK_DEPTH, s.k - first));
    }
    if (failed != 0)
      set_flags(failed, s, product, line, other_line, flags, status->panels + parity);
    if (is_partial) {
      FOR_EACH(i, 8 * ROW_VECTORS) {
        const int r = i % 2, q = i / 8, place = i / 2 % 4;
        if (has_bit(failed, r, q, place)) VALUE(r, q, place) = NAN;
      }
      failed = 0;
    }
  }
  const Output output = output_of(s, unit, C, update, partials);
  write_sums(sums, output, row, column, wanted & ~failed,
             output.aligned && (is_partial || s.n % 4 == 0) && failed == 0);
}
