// C = alpha * A * B + beta * C for GPUs.
//
// A work-group takes a TILE_M x TILE_N tile of C and walks along K in steps of TILE_K. Data moves
// through three levels, and each level has two buffers so that loads overlap arithmetic:
//
//   global memory -> registers ("staged") -> local memory ("slices") -> registers ("fragments")
//
// A and B are handled alike: each is an operand of `extent` lines (rows of A, columns of B) that
// are K long. Where it can, everything moves in quads. tile.cl has the code for a tile.
//
// Tuning parameters (gpu.toml has their constraints, and those that the host applies):
//   TILE_M, TILE_N   outputs of a work-group; larger tiles read less global memory per product
//   TILE_K           depth of a slice; deeper slices need fewer barriers and more local memory
//   ITEM_M, ITEM_N   outputs of a work-item, held in registers
//   TEAMS            sets of work-items that each cover the tile, and share a slice's depth; they
//                    let a small tile fill a compute unit
//   LEAD             steps before the barrier at which the next slice is written
//   ORDER            of a work-item's multiplies: 0 in blocks of 4 x 4, 1 down each column, and 2
//                    down and up in turn. It moves the compiler's choice of registers, and no sum
// Set by the host from the problem:
//   A_ALONG_K, B_ALONG_K   1 where the operand's neighbours in memory run along K
//   A_ALIGNED, B_ALIGNED   1 where every quad is whole and lies on a 16-byte boundary
//   BY_FLOATS              1 where tiles go to rows of C that do not start on such a boundary
//   MERGED                 1 where a tile holds several products
#include "fast/tile.cl"

__kernel GROUP_OF(ITEMS) void multiply(__global const float* restrict A, Strides a,
                                       __global const float* restrict B, Strides b,
                                       __global float* C, Update update, __global float* partials,
                                       Schedule s) {
  __local float4 memory[MEMORY_VECTORS];
  const WorkUnit unit = work_unit(s, only_unit_id(s));
  float4 sums[ITEM_M][ITEM_N / 4];
  multiply_unit(open_operand(A, a, unit, unit.tile.top, s.m, s.lines_m, A_ALONG_K),
                open_operand(B, b, unit, unit.tile.left, s.n, s.lines_n, B_ALONG_K),
                depth_of(s, unit, TILE_K), memory, sums);
  store_tile(s, output_of(s, unit, C, update, partials), 0, sums, memory);
}
