// The C++17 face of sgemm.h, which states the rules. It is all inline, so any compiler and standard
// library can use it.
#pragma once

#include <sgemm/sgemm.h>

#include <memory>
#include <optional>
#include <stdexcept>
#include <type_traits>
#include <vector>

namespace sgemm {
inline namespace v1 {

enum class Layout { row_major = SGEMM_ROW_MAJOR, column_major = SGEMM_COLUMN_MAJOR };
enum class Arithmetic {
  by_default = SGEMM_DEFAULT,
  fp32 = SGEMM_FP32,
  split = SGEMM_SPLIT,
  automatic = SGEMM_AUTO
};

// Where a matrix lies in its buffer, in floats. What is left out is that of dense storage.
struct Matrix {
  cl_mem buffer = nullptr;
  size_t offset = 0;
  std::optional<size_t> leading = {};
  std::optional<size_t> batch_stride = {};
};

// C = alpha * op(A) * op(B) + beta * C, where op(A) is m x k and op(B) is k x n.
struct Product {
  size_t m = 0;
  size_t n = 0;
  size_t k = 0;
  Matrix a = {};
  Matrix b = {};
  Matrix c = {};
  float alpha = 1;
  float beta = 0;
  Layout layout = Layout::row_major;
  bool transpose_a = false;
  bool transpose_b = false;
  size_t batch = 1;
  Arithmetic arithmetic = Arithmetic::by_default;
};

class Error : public std::runtime_error {
 public:
  Error(sgemm_status status, const char* message) : std::runtime_error(message), status_(status) {}

  sgemm_status status() const noexcept { return status_; }

 private:
  sgemm_status status_;
};

// Shares an OpenCL event. Dropping it does not wait.
class Event {
 public:
  explicit Event(cl_event adopted) : event_(adopted, clReleaseEvent) {}

  cl_event get() const noexcept { return event_.get(); }
  void wait() const {
    cl_event event = get();
    if (const cl_int status = clWaitForEvents(1, &event); status != CL_SUCCESS)
      throw Error(status, "the product, or an event that it waited for, failed");
  }

 private:
  std::shared_ptr<std::remove_pointer_t<cl_event>> event_;
};

// Queues the product behind the events `after`. Throws Error.
inline Event gemm(cl_command_queue queue, const Product& product,
                  const std::vector<cl_event>& after = {}) {
  struct Strides {
    size_t leading, batch;
  };
  const auto strides = [&](const Matrix& matrix, size_t rows, size_t columns, bool transposed) {
    const bool by_rows = (product.layout == Layout::row_major) != transposed;
    const size_t length = by_rows ? columns : rows;
    const size_t leading = matrix.leading.value_or(length > 0 ? length : 1);
    return Strides{leading, matrix.batch_stride.value_or(leading * (by_rows ? rows : columns))};
  };
  const auto operation = [](bool transposed) {
    return transposed ? SGEMM_TRANSPOSE : SGEMM_NO_TRANSPOSE;
  };
  const Strides a = strides(product.a, product.m, product.k, product.transpose_a);
  const Strides b = strides(product.b, product.k, product.n, product.transpose_b);
  const Strides c = strides(product.c, product.m, product.n, false);
  cl_event done = nullptr;
  const sgemm_status status = sgemm_gemm_strided_batched(
      static_cast<sgemm_layout>(product.layout), operation(product.transpose_a),
      operation(product.transpose_b), product.m, product.n, product.k, product.alpha,
      product.a.buffer, product.a.offset, a.leading, a.batch, product.b.buffer, product.b.offset,
      b.leading, b.batch, product.beta, product.c.buffer, product.c.offset, c.leading, c.batch,
      product.batch, static_cast<sgemm_arithmetic>(product.arithmetic), queue,
      static_cast<cl_uint>(after.size()), after.data(), &done);
  if (status != SGEMM_SUCCESS) throw Error(status, sgemm_error_message());
  return Event(done);
}

// Lets go of what is held for a context, or for all.
inline void release(cl_context context = nullptr) noexcept { sgemm_release(context); }

}  // namespace v1
}  // namespace sgemm
