#include "api/failure.h"

#include <array>
#include <cstdio>

#include "base/status.h"
#include "engine/gemm/argument_checks.h"

namespace sgemm {
namespace {

// Of fixed size, so that keeping a message cannot fail, even while its thread ends.
thread_local std::array<char, 1024> last_message;

sgemm_status keep(sgemm_status status, const char* message) {
  std::snprintf(last_message.data(), last_message.size(), "%s", message);
  return status;
}

sgemm_status status_of(const OperandError& error) {
  const int matrix = error.matrix();
  switch (error.kind()) {
    case OperandError::Kind::leading_dimension:
      return SGEMM_INVALID_LEADING_A + matrix;
    case OperandError::Kind::no_buffer:
      return SGEMM_INVALID_BUFFER_A + matrix;
    case OperandError::Kind::short_buffer:
      return SGEMM_SHORT_BUFFER_A + matrix;
    default:
      return SGEMM_INVALID_VALUE;
  }
}

sgemm_status rethrow_and_keep() {
  try {
    throw;
  } catch (const Failure& error) {
    return keep(error.status(), error.what());
  } catch (const OperandError& error) {
    return keep(status_of(error), error.what());
  } catch (const SizeError& error) {
    return keep(SGEMM_INVALID_SIZE, error.what());
  } catch (const InputError& error) {
    return keep(SGEMM_UNSUPPORTED, error.what());  // no variant of a kernel fits the device
  } catch (const KernelFault& error) {
    return keep(
        error.status() == Status::unsupported ? SGEMM_UNSUPPORTED : CL_BUILD_PROGRAM_FAILURE,
        error.what());
  } catch (const cl::Error& error) {
    return keep(error.err(), describe(error).c_str());
  }
}

}  // namespace

sgemm_status record_exception() noexcept {
  try {
    return rethrow_and_keep();
  } catch (const std::bad_alloc&) {
    return keep(CL_OUT_OF_HOST_MEMORY, "the host is out of memory");
  } catch (const std::exception& error) {
    return keep(SGEMM_INTERNAL_ERROR, error.what());
  } catch (...) {
    return keep(SGEMM_INTERNAL_ERROR, "an exception of unknown type was thrown");
  }
}

const char* recorded_message() noexcept { return last_message.data(); }

}  // namespace sgemm
