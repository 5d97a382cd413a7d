#include "gemm/packing.h"

#include <algorithm>

#include "core/arithmetic.h"
#include "model/split_plan.h"

namespace sgemm {
namespace {

constexpr int64_t kChunk = 8;
constexpr int64_t kMostSegments = 256;
constexpr int64_t kLeastSegmentChunks = 8;
constexpr int64_t kCensusBytes = sizeof(cl_uint4);
constexpr int64_t kVerdictBytes = 256;
// The last tile reads on past the last line, by at most this many.
constexpr int64_t kSpareLines = 256;

// kernels/split/pack.cl has the same members, and explains them.
struct PackSource {
  KernelStrides strides;
  cl_int along_k, aligned;
  cl_int extent, padded, lines;
  cl_int span, blocks, segments, segment_chunks, groups;
};

int64_t packed_chunks(const Shape& shape) { return round_up(shape.k, kPackedDepth) / kChunk; }
int64_t parts_bytes(const Shape& shape) {
  return (packed_lines(shape) * packed_chunks(shape) * kChunk + kSpareLines * kLayerDepth) *
         kFloatBytes;
}
int64_t scales_bytes(const Shape& shape) {
  return (packed_lines(shape) + kSpareLines) * kFloatBytes;
}

// A build of pack.cl.
struct Packer {
  int64_t items;
  int64_t held;
  bool whole_lines;

  bool holds(int64_t span, int64_t chunks) const { return span * chunks <= items * held; }
};

// Holding whole lines saves a launch and a pass, if there are lines enough to fill the device.
Packer choose_packer(const Shape& shape, const DeviceInfo& device) {
  const bool many_lines = packed_lines(shape) / kPackedLines >= device.compute_units;
  for (const Packer& packer :
       {Packer{256, 4, true}, Packer{256, 10, true}, Packer{512, 10, true}}) {
    if (packer.holds(kPackedLines, packed_chunks(shape))) return packer;
    if (!many_lines) break;
  }
  return {256, 1, false};
}

// A wide span reads longer runs across the lines, and a narrow one makes more work-groups.
int64_t span_of(const Operand& operand, int64_t lines, int64_t chunks, const Packer& packer,
                int64_t cores) {
  if (!packer.whole_lines) return operand.along_k ? kPackedLines : 64;
  int64_t span = kPackedLines;
  while (span < (operand.along_k ? 64 : 128) && packer.holds(2 * span, chunks) &&
         lines / (2 * span) >= cores * 3 / 4)
    span *= 2;
  return span;
}

PackSource describe_source(const Operand& operand, int64_t extent, const Shape& shape,
                           const Packer& packer, int64_t cores) {
  const int64_t padded = round_up(extent, kPackedLines);
  const int64_t lines = shape.batch * padded;
  const int64_t chunks = packed_chunks(shape);
  const int64_t span = span_of(operand, lines, chunks, packer, cores);
  const int64_t lanes = packer.items / span;
  const int64_t blocks = ceil_div(lines, span);
  // Two work-groups for each core at least, and beyond that up to 16 chunks for each work-item.
  const int64_t each = std::clamp<int64_t>(blocks * chunks / (2 * cores * lanes), 1, 16);
  const int64_t wanted =
      std::max({each * lanes, ceil_div(chunks, kMostSegments), kLeastSegmentChunks});
  const int64_t segment_chunks = round_up(packer.whole_lines ? chunks : wanted, lanes);
  const int64_t segments = ceil_div(chunks, segment_chunks);
  return {.strides = operand.strides,
          .along_k = cl_int{operand.along_k},
          .aligned = cl_int{operand.aligned(shape.batch)},
          .extent = cl_int(extent),
          .padded = cl_int(padded),
          .lines = cl_int(lines),
          .span = cl_int(span),
          .blocks = cl_int(blocks),
          .segments = cl_int(segments),
          .segment_chunks = cl_int(segment_chunks),
          .groups = cl_int(blocks * segments)};
}

}  // namespace

int64_t packing_bytes(const Shape& shape) {
  const int64_t segments = std::min(kMostSegments, packed_chunks(shape) / kLeastSegmentChunks);
  return parts_bytes(shape) + scales_bytes(shape) + packed_lines(shape) * segments * kCensusBytes +
         kVerdictBytes;
}

bool can_pack(const Shape& shape) {
  // A line's exponents are summed, and there are up to 256 censuses of it.
  return shape.k <= (1 << 23) && packed_lines(shape) <= (1 << 22);
}

Packed enqueue_packing(const Call& call, const Product& product, bool first_panel) {
  const Shape& shape = product.shape;
  const int64_t cores = call.device.compute_units;
  const Packer packer = choose_packer(shape, call.device);
  const Variables defines = {
      {"ITEMS", packer.items}, {"HELD", packer.held}, {"WHOLE_LINES", int64_t{packer.whole_lines}}};
  const PackSource a = describe_source(product.a, shape.m, shape, packer, cores);
  const PackSource b = describe_source(product.b, shape.n, shape, packer, cores);
  const auto take = [&](Workspace::Use use, int64_t bytes) {
    return call.workspace.take(use, bytes, call.chain);
  };
  Packed packed{take(Workspace::kPacked, parts_bytes(shape)),
                take(Workspace::kScales, scales_bytes(shape)),
                take(Workspace::kVerdict, kVerdictBytes), call.workspace.verdict_bank()};
  const int64_t groups = int64_t{a.groups} + b.groups;
  cl::Buffer censuses;
  if (!packer.whole_lines) {
    censuses = take(Workspace::kCensuses,
                    (int64_t{a.lines} * a.segments + int64_t{b.lines} * b.segments) * kCensusBytes);
    cl::Kernel& scan = call.programs.kernel("kernels/split/pack", "scan", defines);
    set_arguments(scan, product.a.buffer, a, product.b.buffer, b, cl_int(shape.k), censuses);
    call.chain.launch_groups(scan, groups, packer.items, false);
  }
  cl::Kernel& pack = call.programs.kernel("kernels/split/pack", "pack", defines);
  set_arguments(pack, product.a.buffer, a, product.b.buffer, b, cl_int(shape.k), censuses,
                packed.verdict, packed.bank, cl_int{first_panel}, cl_int(packed_chunks(shape)),
                packed.parts, packed.scales);
  call.chain.launch_groups(pack, groups, packer.items, false);
  call.workspace.switch_verdict_bank();
  return packed;
}

}  // namespace sgemm
