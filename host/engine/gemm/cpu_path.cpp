#include <algorithm>

#include "base/arithmetic.h"
#include "engine/gemm/gemm_call.h"
#include "engine/model/fast_plan.h"

namespace sgemm {
namespace {

// The size of the parts, when `total` is cut into the fewest even parts of at most `limit`.
int64_t even_part(int64_t total, int64_t limit) { return ceil_div(total, ceil_div(total, limit)); }

struct Blocks {
  int64_t down;
  int64_t across;
};

// Cuts C further than the caches ask for, until the threads can share the blocks evenly.
Blocks share_among(int64_t threads, Blocks blocks, const Blocks& panels, int64_t batch) {
  constexpr int64_t kPlentyEach = 16;
  for (;;) {
    const int64_t jobs = batch * blocks.down * blocks.across;
    if (jobs % threads == 0 || jobs >= kPlentyEach * threads) return blocks;
    // Each block packs its part of B, so it should keep enough rows to pay for that.
    if (blocks.down * 32 < panels.down ||
        (blocks.across == panels.across && blocks.down < panels.down)) {
      blocks.down++;
    } else if (blocks.across < panels.across) {
      blocks.across++;
    } else {
      return blocks;
    }
  }
}

void stream_thin(const Call& call, const Product& product, int64_t width) {
  const auto& [shape, alpha, beta, a, b, c] = product;
  const Operand& wide = a_is_wide(shape) ? a : b;
  const Operand& thin = a_is_wide(shape) ? b : a;
  const int64_t extent = std::max(shape.m, shape.n);
  cl::Kernel& kernel = call.programs.kernel("kernels/fast/cpu_thin", "multiply",
                                            {{"WIDTH", width},
                                             {"THIN", std::min(shape.m, shape.n)},
                                             {"WIDE_ALONG_K", int64_t{wide.along_k}}});
  set_arguments(kernel, wide.buffer, wide.strides, thin.buffer, thin.strides, cl_int{thin.along_k},
                c.buffer, c.strides, cl_int{a_is_wide(shape)}, cl_int(extent), cl_int(shape.k),
                alpha, beta);
  const int64_t shares = ceil_div(call.device.compute_units, shape.batch);
  call.chain.launch(kernel, cl::NDRange(shares, shape.batch), cl::NDRange(1, 1));
}

void multiply_blocks(const Call& call, const Product& product, const Variables& parameters) {
  const DeviceInfo& device = call.device;
  const auto& [shape, alpha, beta, a, b, c] = product;
  const int64_t rows = parameters.at("ROWS");
  const int64_t columns = parameters.at("VECTORS") * parameters.at("WIDTH");
  const Blocks panels{ceil_div(shape.m, rows), ceil_div(shape.n, columns)};
  const Blocks cached{ceil_div(panels.down, parameters.at("BLOCK_M") / rows),
                      ceil_div(panels.across, parameters.at("BLOCK_N") / columns)};
  const Blocks blocks = share_among(device.compute_units, cached, panels, shape.batch);

  // PoCL's local memory is the size of the L2 cache, which also needs room for A and C to pass.
  // Where it is small, layers are thinner.
  const int64_t strip_rows = 8 * rows;
  const int64_t a_lines = a.along_k ? rows : strip_rows;
  const int64_t b_lines = parameters.at("BLOCK_N") / columns * columns;
  constexpr int64_t kLine = 16;
  const int64_t room = device.local_bytes * 3 / 4 / ((a_lines + b_lines) * kFloatBytes) - kLine;
  const int64_t deepest = std::clamp<int64_t>(room / kLine * kLine, 1, parameters.at("BLOCK_K"));
  const int64_t depth = std::min(deepest, round_up(even_part(shape.k, deepest), kLine));

  cl::Kernel& kernel = call.programs.kernel("kernels/fast/cpu", "multiply",
                                            {{"WIDTH", parameters.at("WIDTH")},
                                             {"ROWS", rows},
                                             {"VECTORS", parameters.at("VECTORS")},
                                             {"BLOCK_K", deepest},
                                             {"A_ALONG_K", int64_t{a.along_k}},
                                             {"STRIP_ROWS", strip_rows}});
  set_arguments(kernel, a.buffer, a.strides.offset, a.strides.leading, a.strides.batch, b.buffer,
                b.strides.offset, b.strides.leading, b.strides.batch, cl_int{b.along_k}, c.buffer,
                c.strides.offset, c.strides.leading, c.strides.batch, cl_int(shape.m),
                cl_int(shape.n), cl_int(shape.k), cl_int(depth), alpha, beta,
                cl::Local(a_lines * (deepest + kLine) * kFloatBytes),
                cl::Local(b_lines * depth * kFloatBytes));
  call.chain.launch(kernel, cl::NDRange(blocks.down, blocks.across, shape.batch),
                    cl::NDRange(1, 1, 1));
}

}  // namespace

void enqueue_on_cpu(const Call& call, const Product& product, const Variables& parameters) {
  if (is_thin(product.shape)) {
    stream_thin(call, product, parameters.at("WIDTH"));
  } else {
    multiply_blocks(call, product, parameters);
  }
}

}  // namespace sgemm
