// cblas_sgemm and sgemm_, with 32-bit integers. In front of a BLAS with 64-bit ones, they hand
// every call over as it came.

#include <string_view>

#include "blas/integer_width.h"
#include "blas/routing.h"
#include "drop_in/next_library.h"
#include "drop_in/settings.h"
#include "drop_in/tally.h"

extern "C" {

// The program's handlers, or its BLAS's. Defining them here would replace them for every routine.
void xerbla_(const char* routine, const int* place, size_t length) __attribute__((weak));
void cblas_xerbla(int place, const char* routine, const char* pattern, ...) __attribute__((weak));
// While this is set, Netlib's handlers swap the places of M and N, and of lda and ldb.
extern int RowMajorStrg __attribute__((weak));

// An int takes a whole register or slot of the stack, so these sizes can hold either kind.
void cblas_sgemm(int layout, int transpose_a, int transpose_b, int64_t m, int64_t n, int64_t k,
                 float alpha, const float* a, int64_t lda, const float* b, int64_t ldb, float beta,
                 float* c, int64_t ldc);
void sgemm_(const char* transpose_a, const char* transpose_b, const int* m, const int* n,
            const int* k, const float* alpha, const float* a, const int* lda, const float* b,
            const int* ldb, const float* beta, float* c, const int* ldc);
}

namespace sgemm {
namespace {

// Fortran adds the lengths of its strings, which callers in C mostly leave out.
using FortranSgemm = void(const char*, const char*, const int*, const int*, const int*,
                          const float*, const float*, const int*, const float*, const int*,
                          const float*, float*, const int*, size_t, size_t);

constinit NextSymbol next_cblas("cblas_sgemm");
constinit NextSymbol next_fortran("sgemm_");
constinit Tally cblas_tally("cblas_sgemm");
constinit Tally fortran_tally("sgemm_");

// Netlib's cblas_sgemm calls sgemm_, which is ours again.
thread_local bool handing_over = false;

template <class HandOver>
void pass_on(Tally& tally, const HandOver& hand_over) {
  static std::atomic<bool> told = false;
  if (is_verbose() && !told.exchange(true))
    say("the next BLAS may have 64-bit integers, so it gets every call");
  tally.count(Tally::kHandedOver);
  hand_over();
}

// The next BLAS gets bad calls too, so that they end as they always did.
template <class HandOver, class Refuse>
void serve(const BlasCall& call, bool has_next, Tally& tally, const HandOver& hand_over,
           const Refuse& refuse) {
  if (handing_over && has_next) return hand_over();
  const int bad = call.first_bad_argument();
  if (bad == 0 && multiply_here(call, has_next)) return tally.count(Tally::kDone);
  tally.count(has_next ? Tally::kHandedOver : Tally::kRefused);
  if (!has_next) return refuse(bad);
  // A handler may leave by longjmp, and the flag would then stay set.
  handing_over = bad == 0;
  hand_over();
  handing_over = false;
}

void refuse_fortran(int place) {
  if (xerbla_ != nullptr) return xerbla_("SGEMM ", &place, 6);
  say("argument %d of SGEMM is not allowed; C is left as it was", place);
}

void refuse_cblas(int place) {
  if (&RowMajorStrg != nullptr) RowMajorStrg = 0;
  if (cblas_xerbla != nullptr) return cblas_xerbla(place, "cblas_sgemm", "");
  say("argument %d of cblas_sgemm is not allowed; C is left as it was", place);
}

sgemm_transpose read_letter(char letter) {
  if (letter == 'N' || letter == 'n') return SGEMM_NO_TRANSPOSE;
  return std::string_view("TtCc").find(letter) != std::string_view::npos ? SGEMM_TRANSPOSE : 0;
}

}  // namespace
}  // namespace sgemm

using namespace sgemm;

void cblas_sgemm(int layout, int transpose_a, int transpose_b, int64_t m, int64_t n, int64_t k,
                 float alpha, const float* a, int64_t lda, const float* b, int64_t ldb, float beta,
                 float* c, int64_t ldc) {
  void* const found = next_cblas.find(__builtin_return_address(0));
  const auto hand_over = [&] {
    reinterpret_cast<decltype(cblas_sgemm)*>(found)(layout, transpose_a, transpose_b, m, n, k,
                                                    alpha, a, lda, b, ldb, beta, c, ldc);
  };
  if (found != nullptr && may_have_wide_integers(found)) return pass_on(cblas_tally, hand_over);
  serve({layout, transpose_a, transpose_b, int(m), int(n), int(k), alpha, a, int(lda), b, int(ldb),
         beta, c, int(ldc)},
        found != nullptr && may_hand_over(), cblas_tally, hand_over, refuse_cblas);
}

void sgemm_(const char* transpose_a, const char* transpose_b, const int* m, const int* n,
            const int* k, const float* alpha, const float* a, const int* lda, const float* b,
            const int* ldb, const float* beta, float* c, const int* ldc) {
  void* const found = next_fortran.find(__builtin_return_address(0));
  const auto hand_over = [&] {
    reinterpret_cast<FortranSgemm*>(found)(transpose_a, transpose_b, m, n, k, alpha, a, lda, b, ldb,
                                           beta, c, ldc, 1, 1);
  };
  if (found != nullptr && may_have_wide_integers(found)) return pass_on(fortran_tally, hand_over);
  serve({SGEMM_COLUMN_MAJOR, read_letter(*transpose_a), read_letter(*transpose_b), *m, *n, *k,
         *alpha, a, *lda, b, *ldb, *beta, c, *ldc},
        found != nullptr && may_hand_over(), fortran_tally, hand_over,
        [](int place) { refuse_fortran(place - 1); });  // it has no layout in front
}
