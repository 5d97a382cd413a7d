#include "api/host_gemm.h"

#include <algorithm>

#include "api/failure.h"
#include "base/arithmetic.h"
#include "base/format.h"
#include "engine/device/discovery.h"
#include "engine/device/pocl.h"
#include "engine/gemm/panels.h"

namespace sgemm {
namespace {

// Lines of a copy start on 16-byte boundaries, which the GPU's kernels read fastest.
constexpr int64_t kCopyAlignment = 4;

size_t span_bytes(const Problem& problem, Matrix matrix) {
  return kFloatBytes * ((problem.lines(matrix) - 1) * problem.strides(matrix).leading +
                        problem.line_length(matrix));
}

Problem row_major_problem(const Product& product) {
  return {.shape = product.shape,
          .transpose_a = !product.a.along_k,
          .transpose_b = product.b.along_k,
          .alpha = product.alpha,
          .beta = product.beta,
          .a = product.a.strides,
          .b = product.b.strides,
          .c = product.c.strides};
}

Problem without_gaps(Problem problem) {
  const auto strides = [&](Matrix matrix) {
    return Strides{0, round_up(problem.line_length(matrix), kCopyAlignment)};
  };
  problem.a = strides(kA);
  problem.b = strides(kB);
  problem.c = strides(kC);
  return problem;
}

}  // namespace

HostGemm::HostGemm(const cl::Device& device)
    : info_(inspect_device(device)),
      engine_(cl::Context(device), device),
      queue_(engine_.context(), device) {}

void HostGemm::multiply(Arithmetic arithmetic, const Problem& problem, const float* a,
                        const float* b, float* c) {
  // OpenCL takes no pointers to const. A and B are only read.
  const Pointers pointers = {const_cast<float*>(a), const_cast<float*>(b), c};
  // PoCL works on the caller's memory itself. Other drivers may copy it, and write all of it back.
  const bool in_place = is_pocl_cpu(info_) && std::ranges::all_of(kMatrices, [&](Matrix matrix) {
                          return span_bytes(problem, matrix) <= size_t(info_.max_buffer_bytes);
                        });
  changed_c_ = false;
  try {
    if (in_place) {
      multiply_in_place(arithmetic, problem, pointers);
    } else {
      multiply_copies(arithmetic, problem, pointers);
    }
  } catch (...) {
    clFinish(queue_());  // nothing may touch the caller's memory after the return
    copies_ = {};
    copy_bytes_ = {};
    if (!changed_c_) throw;
    record_exception();
    throw Failure(SGEMM_PARTIAL_RESULT, formatted("{}; C is partly updated", recorded_message()));
  }
}

void HostGemm::multiply_in_place(Arithmetic arithmetic, const Problem& problem,
                                 const Pointers& pointers) {
  std::array<cl::Buffer, 3> buffers;
  for (const Matrix matrix : kMatrices) {
    const cl_mem_flags access = matrix == kC ? CL_MEM_READ_WRITE : CL_MEM_READ_ONLY;
    buffers[matrix] = cl::Buffer(engine_.context(), access | CL_MEM_USE_HOST_PTR,
                                 span_bytes(problem, matrix), pointers[matrix]);
  }
  cl::Event done;
  engine_.enqueue(arithmetic, queue_, problem, buffers, {}, &done);
  changed_c_ = true;
  // A map would copy nothing here, and would wake all of PoCL's threads twice more.
  done.wait();
}

void HostGemm::multiply_copies(Arithmetic arithmetic, const Problem& problem,
                               const Pointers& pointers) {
  if (!staging_) staging_.emplace(queue_);
  Pointers starts = pointers;
  if (problem.layout == Layout::column_major) std::swap(starts[kA], starts[kB]);
  const auto fits = [&](const Product& panel) { return has_room_for(panel.shape); };
  for_each_panel(make_product(problem, {}, {}, {}), fits, [&](const Product& panel) {
    const Problem on_host = row_major_problem(panel);
    const Problem on_device = without_gaps(on_host);
    const auto lines = [&](Matrix matrix) {
      const Strides& strides = on_host.strides(matrix);
      return Lines{starts[matrix] + strides.offset, on_host.lines(matrix),
                   on_host.line_length(matrix), strides.leading, on_device.strides(matrix).leading};
    };
    for (const Matrix matrix : kMatrices) {
      if (const size_t bytes = span_bytes(on_device, matrix); bytes > copy_bytes_[matrix]) {
        copies_[matrix] = cl::Buffer();  // first, so that both need not fit
        copies_[matrix] = cl::Buffer(engine_.context(), CL_MEM_READ_WRITE, bytes);
        copy_bytes_[matrix] = bytes;
      }
      if (matrix != kC || on_host.beta != 0) staging_->write(lines(matrix), copies_[matrix]);
    }
    cl::Event done;
    engine_.enqueue(arithmetic, queue_, on_device, copies_, {}, &done);
    done.wait();
    changed_c_ = true;
    staging_->read(copies_[kC], lines(kC));
  });
}

// A sixth of the memory each leaves room for the workspace of `split`, and for other programs.
bool HostGemm::has_room_for(const Shape& shape) const {
  const int64_t room = std::min(info_.max_buffer_bytes, info_.memory_bytes / 6) / kFloatBytes;
  return std::ranges::all_of(kMatrices, [&](Matrix matrix) {
    return round_up(shape.rows(matrix), kCopyAlignment) <=
           room / round_up(shape.columns(matrix), kCopyAlignment);
  });
}

}  // namespace sgemm
