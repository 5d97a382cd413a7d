#include "clblast/serving.h"

#include <sgemm/sgemm.h>

#include <atomic>
#include <utility>

#include "drop_in/settings.h"
#include "drop_in/tally.h"

namespace sgemm {
namespace {

using clblast::StatusCode;

StatusCode code_for(sgemm_status status) {
  if (status <= 0) return StatusCode(status);
  // Both list A, B and C in a row.
  for (const auto& [ours, theirs] :
       {std::pair{SGEMM_INVALID_LEADING_A, StatusCode::kInvalidLeadDimA},
        {SGEMM_INVALID_BUFFER_A, StatusCode::kInvalidMatrixA},
        {SGEMM_SHORT_BUFFER_A, StatusCode::kInsufficientMemoryA}}) {
    if (status >= ours && status < ours + 3) return StatusCode(int(theirs) + status - ours);
  }
  switch (status) {
    case SGEMM_INVALID_SIZE:
      return StatusCode::kInvalidDimension;
    case SGEMM_INVALID_VALUE:
    case SGEMM_INVALID_SETTING:
      return StatusCode::kInvalidValue;
    default:
      return StatusCode::kUnknownError;
  }
}

// No code of CLBlast's could point the user to a bad setting of ours.
void explain(sgemm_status status, cl_command_queue queue) {
  static std::atomic<bool> warned = false;
  if (status == SGEMM_INVALID_SETTING ? !warned.exchange(true) : status != 0 && is_verbose())
    say("%s", sgemm_error_message());
  cl_device_id device = nullptr;
  if (status == SGEMM_SUCCESS && is_verbose() &&
      clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), &device, nullptr) ==
          CL_SUCCESS)
    announce_device(device);
}

// `after` may be null.
StatusCode enqueue(const ClblastCall& call, cl_command_queue* queue, cl_event after,
                   cl_event* event) {
  if (queue == nullptr || *queue == nullptr) return StatusCode::kInvalidCommandQueue;
  if (call.batch == 0) return StatusCode::kInvalidBatchCount;
  if (call.m == 0 || call.n == 0 || call.k == 0) return StatusCode::kInvalidDimension;
  const auto& [layout, transpose_a, transpose_b, m, n, k, alpha, a, b, beta, c, batch] = call;
  const sgemm_status status = sgemm_gemm_strided_batched(
      int(layout), int(transpose_a), int(transpose_b), m, n, k, alpha, a.buffer, a.offset,
      a.leading, a.stride, b.buffer, b.offset, b.leading, b.stride, beta, c.buffer, c.offset,
      c.leading, c.stride, batch, SGEMM_DEFAULT, *queue, after != nullptr ? 1 : 0, &after, event);
  explain(status, *queue);
  return code_for(status);
}

ClblastCall entry_of(ClblastCall call, const ClblastEntries& entries, size_t index) {
  call.alpha = entries.alphas[index];
  call.beta = entries.betas[index];
  call.a.offset = entries.a_offsets[index];
  call.b.offset = entries.b_offsets[index];
  call.c.offset = entries.c_offsets[index];
  call.batch = 1;
  return call;
}

// Each waits for the one before, so that the last one's event stands for all.
StatusCode enqueue_each(const ClblastCall& call, const ClblastEntries& entries,
                        cl_command_queue* queue, cl_event* event) {
  cl_event last = nullptr;
  for (size_t index = 0; index < call.batch; index++) {
    cl_event done = nullptr;
    const StatusCode code = enqueue(entry_of(call, entries, index), queue, last, &done);
    if (last != nullptr) clReleaseEvent(last);
    if (code != StatusCode::kSuccess) return code;
    last = done;
  }
  if (event != nullptr) {
    *event = last;
  } else {
    clReleaseEvent(last);
  }
  return StatusCode::kSuccess;
}

}  // namespace

bool ClblastEntries::are_regular(size_t batch) const {
  for (size_t i = 1; i < batch; i++) {
    if (alphas[i] != alphas[0] || betas[i] != betas[0]) return false;
    for (const size_t* offsets : {a_offsets, b_offsets, c_offsets}) {
      if (offsets[i] < offsets[i - 1] || offsets[i] - offsets[i - 1] != offsets[1] - offsets[0])
        return false;
    }
  }
  return true;
}

StatusCode serve(const ClblastCall& call, cl_command_queue* queue, cl_event* event) {
  return enqueue(call, queue, nullptr, event);
}

StatusCode serve(const ClblastCall& call, const ClblastEntries& entries, cl_command_queue* queue,
                 cl_event* event) {
  if (call.batch == 0) return serve(call, queue, event);
  if (call.batch == 1 || !entries.are_regular(call.batch))
    return enqueue_each(call, entries, queue, event);
  ClblastCall strided = entry_of(call, entries, 0);
  strided.a.stride = entries.a_offsets[1] - entries.a_offsets[0];
  strided.b.stride = entries.b_offsets[1] - entries.b_offsets[0];
  strided.c.stride = entries.c_offsets[1] - entries.c_offsets[0];
  strided.batch = call.batch;
  return serve(strided, queue, event);
}

}  // namespace sgemm
