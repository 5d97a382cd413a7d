#include "blas/integer_width.h"

#include <array>
#include <cstdint>

#include "drop_in/next_library.h"

namespace sgemm {
namespace {

// Asks for the place of the largest of so many elements. To a BLAS with 32-bit integers the count
// is 2; to any other it is negative, which is no error, and the answer is then 0.
bool probe_for_wide_integers(const void* routine) {
  const int64_t count = INT64_MIN + 2;
  const int64_t step = 1;
  const std::array values = {0.0F, 1.0F};
  using Fortran = int(const int64_t*, const float*, const int64_t*);
  using Cblas = int(int64_t, const float*, int64_t);
  if (void* isamax = symbol_beside(routine, "isamax_"))
    return reinterpret_cast<Fortran*>(isamax)(&count, values.data(), &step) != 2;
  if (void* isamax = symbol_beside(routine, "cblas_isamax"))
    return reinterpret_cast<Cblas*>(isamax)(count, values.data(), step) != 1;
  return true;
}

}  // namespace

bool may_have_wide_integers(const void* routine) {
  struct Answer {
    const void* routine = nullptr;
    bool is_wide = false;
  };
  thread_local std::array<Answer, 4> answers;
  thread_local size_t oldest = 0;
  for (const Answer& answer : answers) {
    if (answer.routine == routine) return answer.is_wide;
  }
  return (answers[oldest++ % answers.size()] = {routine, probe_for_wide_integers(routine)}).is_wide;
}

}  // namespace sgemm
