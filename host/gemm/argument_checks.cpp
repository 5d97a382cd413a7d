#include "gemm/argument_checks.h"

#include <algorithm>

#include "core/format.h"

namespace sgemm {
namespace {

using Fault = OperandError::Kind;

void check_sizes(const Shape& shape) {
  for (const auto& [name, size] : {std::pair{"M", shape.m}, std::pair{"N", shape.n},
                                   std::pair{"K", shape.k}, std::pair{"the batch", shape.batch}}) {
    if (size < 0 || size > kMaxSize)
      throw SizeError(formatted("{} is {}, and must be from 0 to {}", name, size, kMaxSize));
  }
}

void check_strides(const Problem& problem, Matrix matrix) {
  const Strides& strides = problem.strides(matrix);
  const int64_t least = std::max<int64_t>(1, problem.line_length(matrix));
  if (strides.leading < least) {
    throw OperandError(Fault::leading_dimension, matrix,
                       formatted("the leading dimension of {} is {}, and must be at least {}",
                                 name_of(matrix), strides.leading, least));
  }
  if (strides.offset < 0 || strides.batch < 0) {
    throw OperandError(
        Fault::placement, matrix,
        formatted("the offset and batch stride of {} must not be negative", name_of(matrix)));
  }
}

// In floating point, since absurd strides overflow 64 bits. Any real size is exact.
double floats_needed(const Problem& problem, Matrix matrix) {
  const Strides& strides = problem.strides(matrix);
  return double(strides.offset) + double(problem.shape.batch - 1) * double(strides.batch) +
         double(problem.lines(matrix) - 1) * double(strides.leading) +
         double(problem.line_length(matrix));
}

void check_buffer(const Problem& problem, Matrix matrix, const cl::Buffer& buffer,
                  const cl::Context& context) {
  const auto fail = [&](Fault fault, const std::string& words) {
    throw OperandError(fault, matrix, formatted("the buffer of {} {}", name_of(matrix), words));
  };
  if (buffer() == nullptr) fail(Fault::no_buffer, "is null");
  if (buffer.getInfo<CL_MEM_TYPE>() != CL_MEM_OBJECT_BUFFER)
    fail(Fault::no_buffer, "is an image; make it with clCreateBuffer");
  if (buffer.getInfo<CL_MEM_CONTEXT>()() != context())
    fail(Fault::no_buffer, "belongs to another context; make it in the queue's");
  const size_t held = buffer.getInfo<CL_MEM_SIZE>() / sizeof(float);
  if (const double needed = floats_needed(problem, matrix); needed > double(held))
    fail(Fault::short_buffer, formatted("holds {} floats, and must hold {:.0f}", held, needed));
}

// They may interleave: two matrices meet only where a line of one starts within a line's length of
// a line of the other.
bool results_overlap(const Problem& problem) {
  const auto [offset, leading, stride] = problem.c;
  const int64_t length = problem.line_length(kC);
  const int64_t last_line = (problem.lines(kC) - 1) * leading;
  for (int64_t apart = 1; apart < problem.shape.batch; apart++) {
    const int64_t start = apart * stride;
    if (start >= last_line) return start - last_line < length;
    if (start % leading < length || leading - start % leading < length) return true;
  }
  return false;
}

}  // namespace

void check_arguments(const Problem& problem, const cl::Context& context,
                     const std::array<cl::Buffer, 3>& buffers) {
  check_sizes(problem.shape);
  for (const Matrix matrix : kMatrices) {
    check_strides(problem, matrix);
    if (problem.touches(matrix)) check_buffer(problem, matrix, buffers[matrix], context);
  }
  if (problem.touches(kC) && results_overlap(problem)) {
    throw OperandError(
        Fault::placement, kC,
        formatted("with a batch stride of {}, the matrices of C overlap; {} would part them",
                  problem.c.batch, problem.lines(kC) * problem.c.leading));
  }
}

void check_arguments(const Problem& problem, const std::array<const float*, 3>& pointers) {
  constexpr double kAddressableFloats = 0x1p55;
  check_sizes(problem.shape);
  for (const Matrix matrix : kMatrices) {
    check_strides(problem, matrix);
    if (!problem.touches(matrix)) continue;
    if (pointers[matrix] == nullptr)
      throw OperandError(Fault::no_buffer, matrix, formatted("{} is null", name_of(matrix)));
    if (floats_needed(problem, matrix) > kAddressableFloats) {
      throw OperandError(Fault::leading_dimension, matrix,
                         formatted("the leading dimension of {} is {}, which no memory can hold",
                                   name_of(matrix), problem.strides(matrix).leading));
    }
  }
}

}  // namespace sgemm
