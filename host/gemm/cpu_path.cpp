#include "gemm/cpu_path.h"

#include <algorithm>

#include "core/arithmetic.h"

namespace sgemm {
namespace {

// The size of the parts, when `total` is cut into the fewest even parts of at most `limit`.
int64_t even_part(int64_t total, int64_t limit) { return ceil_div(total, ceil_div(total, limit)); }

void reserve(cl::Buffer& buffer, const cl::CommandQueue& queue, int64_t floats) {
  const size_t bytes = floats * kFloatBytes;
  if (buffer() != nullptr && buffer.getInfo<CL_MEM_SIZE>() >= bytes) return;
  buffer = cl::Buffer();
  buffer = cl::Buffer(queue.getInfo<CL_QUEUE_CONTEXT>(), CL_MEM_READ_WRITE, bytes);
}

// `count` steps of K, from the `first` on. Later parts add to what the first one left in C.
Product depth_part(Product product, int64_t first, int64_t count) {
  for (Operand* operand : {&product.a, &product.b}) {
    operand->offset += first * (operand->along_k ? 1 : operand->stride);
  }
  product.shape.k = count;
  if (first > 0) product.beta = 1;
  return product;
}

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
    // A block reads its part of B once for each panel of A, so it should keep a few of those.
    if (blocks.down * 8 < panels.down ||
        (blocks.across == panels.across && blocks.down < panels.down)) {
      blocks.down++;
    } else if (blocks.across < panels.across) {
      blocks.across++;
    } else {
      return blocks;
    }
  }
}

}  // namespace

Variables cpu_parameters(const DeviceInfo& device) {
  // AVX-512 has 32 vector registers; the narrower units are assumed to have 16.
  if (device.vector_width >= 16) {
    return {{"WIDTH", 16},    {"ROWS", 6},      {"VECTORS", 4},
            {"BLOCK_M", 384}, {"BLOCK_N", 256}, {"BLOCK_K", 512}};
  }
  return {{"WIDTH", device.vector_width >= 8 ? 8 : 4},
          {"ROWS", 6},
          {"VECTORS", 2},
          {"BLOCK_M", 384},
          {"BLOCK_N", 128},
          {"BLOCK_K", 512}};
}

cl::Event CpuPath::enqueue(Programs& programs, const cl::CommandQueue& queue,
                           const Product& product, const Variables& parameters, Events after) {
  const Shape& shape = product.shape;
  const int64_t floats_per_step =
      round_up(shape.m, parameters.at("ROWS")) +
      round_up(shape.n, parameters.at("VECTORS") * parameters.at("WIDTH"));
  const int64_t layer = even_part(shape.k, parameters.at("BLOCK_K"));
  const int64_t layers = std::max<int64_t>(1, workspace_floats_ / floats_per_step / layer);
  const int64_t depth = std::min(shape.k, layers * layer);
  const int64_t batch = std::max<int64_t>(1, workspace_floats_ / floats_per_step / depth);

  if (workspace_free_() != nullptr) after.push_back(workspace_free_);
  for (int64_t first = 0; first < shape.batch; first += batch) {
    const Product some = batch_part(product, first, std::min(batch, shape.batch - first));
    for (int64_t k = 0; k < shape.k; k += depth) {
      const Product part = depth_part(some, k, std::min(depth, shape.k - k));
      workspace_free_ = pack_and_multiply(programs, queue, part, parameters, after);
      after = {workspace_free_};
    }
  }
  return workspace_free_;
}

cl::Event CpuPath::pack_and_multiply(Programs& programs, const cl::CommandQueue& queue,
                                     const Product& product, const Variables& parameters,
                                     const Events& after) {
  const auto& [shape, alpha, beta, a, b, c] = product;
  const int64_t rows = parameters.at("ROWS");
  const int64_t columns = parameters.at("VECTORS") * parameters.at("WIDTH");
  const int64_t depth = even_part(shape.k, parameters.at("BLOCK_K"));
  const Blocks panels{ceil_div(shape.m, rows), ceil_div(shape.n, columns)};
  reserve(packed_a_, queue, shape.batch * panels.down * rows * shape.k);
  reserve(packed_b_, queue, shape.batch * panels.across * columns * shape.k);

  const Variables compiled = {
      {"WIDTH", parameters.at("WIDTH")}, {"ROWS", rows}, {"VECTORS", parameters.at("VECTORS")}};
  const cl::NDRange one_item(1, 1, 1);

  constexpr int64_t kLinesPerJob = 256;
  const int64_t job_rows = round_up(kLinesPerJob, rows);
  const int64_t job_columns = round_up(kLinesPerJob, columns);
  cl::Kernel& pack = programs.kernel("cpu", "pack", compiled);
  set_arguments(pack, a.buffer, a.offset, a.stride, a.batch_stride, cl_int{a.along_k}, b.buffer,
                b.offset, b.stride, b.batch_stride, cl_int{b.along_k}, packed_a_, packed_b_,
                cl_int(shape.m), cl_int(shape.n), cl_int(shape.k), cl_int(depth), cl_int(job_rows),
                cl_int(job_columns));
  const cl::NDRange jobs(ceil_div(shape.m, job_rows) + ceil_div(shape.n, job_columns),
                         ceil_div(shape.k, depth), shape.batch);
  Events packed(1);
  queue.enqueueNDRangeKernel(pack, cl::NullRange, jobs, one_item, &after, packed.data());

  const Blocks cached{ceil_div(panels.down, parameters.at("BLOCK_M") / rows),
                      ceil_div(panels.across, parameters.at("BLOCK_N") / columns)};
  const Blocks blocks = share_among(threads_, cached, panels, shape.batch);
  cl::Kernel& multiply = programs.kernel("cpu", "multiply", compiled);
  set_arguments(multiply, packed_a_, packed_b_, c.buffer, c.offset, c.stride, c.batch_stride,
                cl_int(shape.m), cl_int(shape.n), cl_int(shape.k), cl_int(depth), alpha, beta);
  cl::Event done;
  queue.enqueueNDRangeKernel(multiply, cl::NullRange,
                             cl::NDRange(blocks.down, blocks.across, shape.batch), one_item,
                             &packed, &done);
  return done;
}

}  // namespace sgemm
