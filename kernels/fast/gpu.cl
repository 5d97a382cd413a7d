// C = alpha * A * B + beta * C for GPUs, in FP32.
//
// A work-group computes a block tile of C, each warp (32 work-items) a warp tile of that, and each
// work-item a thread tile, whose sums stay in registers. With 128 x 128 and 8 x 8 they are:
//
//   block tile: TILE_M x TILE_N    warp tile: 32 x 64           thread tile: ITEM_M x ITEM_N
//   +--------+--------+            +---+------+---+------+      +---+---+
//   | warp 0 | warp 1 |            | a |      | b |      |      | a | b |  Its 4 x 4 parts are
//   +--------+--------+            +---+      +---+      |      +---+---+  spread over the warp
//   | warp 2 | warp 3 |            |                     |      | c | d |  tile, and the other 31
//   +--------+--------+            +---+      +---+      |      +---+---+  lanes fill the gaps.
//   |       ...       |            | c |      | d |      |
//   +--------+--------+            +---+      +---+      |
//   | warp 6 | warp 7 |            |                     |
//   +--------+--------+            +---------------------+
//
// The main loop walks along K in k-blocks of TILE_K. At each step of K, a work-item adds the outer
// product of two fragments: ITEM_M floats of A and ITEM_N of B. Loads overlap that arithmetic:
//
//   global memory --> registers --> local memory --> fragments --> sums --> epilogue --> C
//                     next k-block  two stages       two sets
//
// A and B are handled alike: each is an operand of lines (rows of A, columns of B) that are K long.
//
// Tuning parameters (gpu.toml has their constraints, and those that the host applies):
//   TILE_M, TILE_N   the block tile; larger ones read less global memory per product
//   TILE_K           the depth of a k-block; deeper ones need fewer barriers and more local memory
//   ITEM_M, ITEM_N   the thread tile; larger ones read less local memory and need more registers
//   TEAMS            sets of warps that each cover the tile and take part of a k-block (sliced-K)
//   LEAD             steps of K before the barrier at which the next stage is written
//   ORDER            of the FMAs, which sways register use: 0 by 4 x 4, 1 by columns, 2 serpentine
// Set by the host from the problem:
//   A_ALONG_K, B_ALONG_K   1 where the operand's neighbours in memory run along K
//   A_ALIGNED, B_ALIGNED   1 where every vector (float4) is whole and lies on a 16-byte boundary
//   SCALAR_STORES          1 where tiles go to rows of C that do not start on such a boundary
//   MERGED                 1 where a tile holds several products
//   LIMITS_REGISTERS       defined where the host limits the registers of a work-item
//
// The host joins these files to this one:
//   fast/tile.cl         the main loop and the epilogue; read it next
//   common/schedule.cl   which tile and k-blocks a work-group takes, with split-K and Stream-K
//   common/output.cl     alpha, beta and the edges of C
//   common/float4.cl     loads and stores of vectors that may cross an edge
//   common/basics.cl     FOR_EACH, which is an unrolled loop, and other small macros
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
