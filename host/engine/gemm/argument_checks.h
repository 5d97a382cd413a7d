#pragma once

#include <array>

#include "base/error.h"
#include "base/problem.h"
#include "engine/device/opencl.h"

namespace sgemm {

// A size that is negative or too large.
struct SizeError : InputError {
  using InputError::InputError;
};

// What is wrong with the way that one matrix was given.
class OperandError : public InputError {
 public:
  enum class Kind { leading_dimension, no_buffer, short_buffer, placement };

  OperandError(Kind kind, Matrix matrix, const std::string& message)
      : InputError(message), kind_(kind), matrix_(matrix) {}

  Kind kind() const { return kind_; }
  Matrix matrix() const { return matrix_; }

 private:
  Kind kind_;
  Matrix matrix_;
};

// Throws SizeError for a bad size, and then OperandError for the first of A, B and C that has a
// fault. A matrix that the problem does not touch needs no buffer.
void check_arguments(const Problem& problem, const cl::Context& context,
                     const std::array<cl::Buffer, 3>& buffers);
// The same for matrices in the host's memory.
void check_arguments(const Problem& problem, const std::array<const float*, 3>& pointers);

}  // namespace sgemm
