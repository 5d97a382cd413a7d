// CLBlast's functions for single-precision GEMM, as its own headers declare them.

#include <clblast.h>
#include <clblast_c.h>
#include <sgemm/sgemm.h>

#include "clblast/serving.h"
#include "drop_in/next_library.h"
#include "drop_in/tally.h"

namespace sgemm {
namespace {

constinit Tally gemm_tally("CLBlast's Gemm");
constinit Tally strided_tally("CLBlast's GemmStridedBatched");
constinit Tally batched_tally("CLBlast's GemmBatched");

// By their names for the linker. CLBlast's C functions would lead back to ours.
constinit NextSymbol next_batched(
    "_ZN7clblast11GemmBatchedIfEENS_10StatusCodeENS_6LayoutENS_9TransposeES3_mmmPKT_"
    "P7_cl_memPKmmS8_SA_mS6_S8_SA_mmPP17_cl_command_queuePP9_cl_event");
constinit NextSymbol next_clear_cache("_ZN7clblast10ClearCacheEv");

clblast::StatusCode tallied(Tally& tally, clblast::StatusCode code) {
  tally.count(code == clblast::StatusCode::kSuccess ? Tally::kDone : Tally::kRefused);
  return code;
}

}  // namespace
}  // namespace sgemm

namespace clblast {

template <>
StatusCode Gemm<float>(Layout layout, Transpose a_transpose, Transpose b_transpose, size_t m,
                       size_t n, size_t k, float alpha, cl_mem a_buffer, size_t a_offset,
                       size_t a_ld, cl_mem b_buffer, size_t b_offset, size_t b_ld, float beta,
                       cl_mem c_buffer, size_t c_offset, size_t c_ld, cl_command_queue* queue,
                       cl_event* event, cl_mem /*temp_buffer*/) {
  const sgemm::ClblastCall call{layout,
                                a_transpose,
                                b_transpose,
                                m,
                                n,
                                k,
                                alpha,
                                {a_buffer, a_offset, a_ld},
                                {b_buffer, b_offset, b_ld},
                                beta,
                                {c_buffer, c_offset, c_ld}};
  return sgemm::tallied(sgemm::gemm_tally, serve(call, queue, event));
}

template <>
StatusCode GemmStridedBatched<float>(Layout layout, Transpose a_transpose, Transpose b_transpose,
                                     size_t m, size_t n, size_t k, float alpha, cl_mem a_buffer,
                                     size_t a_offset, size_t a_ld, size_t a_stride, cl_mem b_buffer,
                                     size_t b_offset, size_t b_ld, size_t b_stride, float beta,
                                     cl_mem c_buffer, size_t c_offset, size_t c_ld, size_t c_stride,
                                     size_t batch_count, cl_command_queue* queue, cl_event* event) {
  const sgemm::ClblastCall call{layout,
                                a_transpose,
                                b_transpose,
                                m,
                                n,
                                k,
                                alpha,
                                {a_buffer, a_offset, a_ld, a_stride},
                                {b_buffer, b_offset, b_ld, b_stride},
                                beta,
                                {c_buffer, c_offset, c_ld, c_stride},
                                batch_count};
  return sgemm::tallied(sgemm::strided_tally, serve(call, queue, event));
}

template <>
StatusCode GemmBatched<float>(Layout layout, Transpose a_transpose, Transpose b_transpose, size_t m,
                              size_t n, size_t k, const float* alphas, cl_mem a_buffer,
                              const size_t* a_offsets, size_t a_ld, cl_mem b_buffer,
                              const size_t* b_offsets, size_t b_ld, const float* betas,
                              cl_mem c_buffer, const size_t* c_offsets, size_t c_ld,
                              size_t batch_count, cl_command_queue* queue, cl_event* event) {
  const sgemm::ClblastEntries entries{alphas, betas, a_offsets, b_offsets, c_offsets};
  const sgemm::ClblastCall call{layout,
                                a_transpose,
                                b_transpose,
                                m,
                                n,
                                k,
                                0,
                                {a_buffer, 0, a_ld},
                                {b_buffer, 0, b_ld},
                                0,
                                {c_buffer, 0, c_ld},
                                batch_count};
  auto* const next =
      sgemm::may_hand_over() ? sgemm::next_batched.as<decltype(GemmBatched<float>)>() : nullptr;
  // CLBlast takes an irregular batch in one launch, where we need one for each product. And here
  // alone, it lets the lines of A or B overlap.
  if (next == nullptr || entries.are_regular(batch_count)) {
    const StatusCode code = serve(call, entries, queue, event);
    if (next == nullptr ||
        (code != StatusCode::kInvalidLeadDimA && code != StatusCode::kInvalidLeadDimB))
      return sgemm::tallied(sgemm::batched_tally, code);
  }
  sgemm::batched_tally.count(sgemm::Tally::kHandedOver);
  return next(layout, a_transpose, b_transpose, m, n, k, alphas, a_buffer, a_offsets, a_ld,
              b_buffer, b_offsets, b_ld, betas, c_buffer, c_offsets, c_ld, batch_count, queue,
              event);
}

// We use no buffer of the caller's, but one of no bytes could not be made.
template <>
StatusCode GemmTempBufferSize<float>(Layout /*layout*/, Transpose /*a_transpose*/,
                                     Transpose /*b_transpose*/, size_t /*m*/, size_t /*n*/,
                                     size_t /*k*/, size_t /*a_offset*/, size_t /*a_ld*/,
                                     size_t /*b_offset*/, size_t /*b_ld*/, size_t /*c_offset*/,
                                     size_t /*c_ld*/, cl_command_queue* queue,
                                     size_t& temp_buffer_size) {
  if (queue == nullptr || *queue == nullptr) return StatusCode::kInvalidCommandQueue;
  temp_buffer_size = sizeof(float);
  return StatusCode::kSuccess;
}

StatusCode ClearCache() {
  sgemm_release(nullptr);
  auto* const next = sgemm::next_clear_cache.as<StatusCode()>();
  return next != nullptr ? next() : StatusCode::kSuccess;
}

}  // namespace clblast

// The C functions go by way of those above.
using clblast::Layout;
using clblast::Transpose;

CLBlastStatusCode CLBlastSgemm(CLBlastLayout layout, CLBlastTranspose a_transpose,
                               CLBlastTranspose b_transpose, size_t m, size_t n, size_t k,
                               float alpha, cl_mem a_buffer, size_t a_offset, size_t a_ld,
                               cl_mem b_buffer, size_t b_offset, size_t b_ld, float beta,
                               cl_mem c_buffer, size_t c_offset, size_t c_ld,
                               cl_command_queue* queue, cl_event* event) {
  return CLBlastSgemmWithTempBuffer(layout, a_transpose, b_transpose, m, n, k, alpha, a_buffer,
                                    a_offset, a_ld, b_buffer, b_offset, b_ld, beta, c_buffer,
                                    c_offset, c_ld, queue, event, nullptr);
}

CLBlastStatusCode CLBlastSgemmWithTempBuffer(
    CLBlastLayout layout, CLBlastTranspose a_transpose, CLBlastTranspose b_transpose, size_t m,
    size_t n, size_t k, float alpha, cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_mem b_buffer,
    size_t b_offset, size_t b_ld, float beta, cl_mem c_buffer, size_t c_offset, size_t c_ld,
    cl_command_queue* queue, cl_event* event, cl_mem temp_buffer) {
  return CLBlastStatusCode(clblast::Gemm(Layout(layout), Transpose(a_transpose),
                                         Transpose(b_transpose), m, n, k, alpha, a_buffer, a_offset,
                                         a_ld, b_buffer, b_offset, b_ld, beta, c_buffer, c_offset,
                                         c_ld, queue, event, temp_buffer));
}

CLBlastStatusCode CLBlastSgemmStridedBatched(
    CLBlastLayout layout, CLBlastTranspose a_transpose, CLBlastTranspose b_transpose, size_t m,
    size_t n, size_t k, float alpha, cl_mem a_buffer, size_t a_offset, size_t a_ld, size_t a_stride,
    cl_mem b_buffer, size_t b_offset, size_t b_ld, size_t b_stride, float beta, cl_mem c_buffer,
    size_t c_offset, size_t c_ld, size_t c_stride, size_t batch_count, cl_command_queue* queue,
    cl_event* event) {
  return CLBlastStatusCode(clblast::GemmStridedBatched(
      Layout(layout), Transpose(a_transpose), Transpose(b_transpose), m, n, k, alpha, a_buffer,
      a_offset, a_ld, a_stride, b_buffer, b_offset, b_ld, b_stride, beta, c_buffer, c_offset, c_ld,
      c_stride, batch_count, queue, event));
}

CLBlastStatusCode CLBlastSgemmBatched(CLBlastLayout layout, CLBlastTranspose a_transpose,
                                      CLBlastTranspose b_transpose, size_t m, size_t n, size_t k,
                                      const float* alphas, cl_mem a_buffer, const size_t* a_offsets,
                                      size_t a_ld, cl_mem b_buffer, const size_t* b_offsets,
                                      size_t b_ld, const float* betas, cl_mem c_buffer,
                                      const size_t* c_offsets, size_t c_ld, size_t batch_count,
                                      cl_command_queue* queue, cl_event* event) {
  return CLBlastStatusCode(
      clblast::GemmBatched(Layout(layout), Transpose(a_transpose), Transpose(b_transpose), m, n, k,
                           alphas, a_buffer, a_offsets, a_ld, b_buffer, b_offsets, b_ld, betas,
                           c_buffer, c_offsets, c_ld, batch_count, queue, event));
}

CLBlastStatusCode CLBlastSGemmTempBufferSize(CLBlastLayout layout, CLBlastTranspose a_transpose,
                                             CLBlastTranspose b_transpose, size_t m, size_t n,
                                             size_t k, size_t a_offset, size_t a_ld,
                                             size_t b_offset, size_t b_ld, size_t c_offset,
                                             size_t c_ld, cl_command_queue* queue,
                                             size_t* temp_buffer_size) {
  if (temp_buffer_size == nullptr) return CLBlastInvalidValue;
  return CLBlastStatusCode(clblast::GemmTempBufferSize<float>(
      Layout(layout), Transpose(a_transpose), Transpose(b_transpose), m, n, k, a_offset, a_ld,
      b_offset, b_ld, c_offset, c_ld, queue, *temp_buffer_size));
}

CLBlastStatusCode CLBlastClearCache() { return CLBlastStatusCode(clblast::ClearCache()); }
