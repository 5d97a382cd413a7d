#include "harness/worker/backends/device_matrix.h"

#include <algorithm>

#include "base/clock.h"
#include "harness/verify/poison.h"
#include "harness/worker/backends/transposing.h"
#include "harness/worker/oclgrind.h"

namespace sgemm {
namespace {

// `clock` started before they were queued.
double total_ms(const std::vector<cl::Event>& events, const HostClock& clock) {
  constexpr double kLeastCopyMs = 1e-5;  // some drivers' events give no real times
  cl::WaitForEvents(events);
  const double host_ms = clock.milliseconds();
  double total = 0;
  for (const cl::Event& event : events) total += duration_ms(event);
  return total >= kLeastCopyMs * double(events.size()) && total <= host_ms ? total : host_ms;
}

}  // namespace

DeviceMatrix::DeviceMatrix(cl::CommandQueue queue, Matrix matrix, std::span<float> shared,
                           const Load& load, bool sliced)
    : queue_(std::move(queue)),
      matrix_(matrix),
      shape_(load.shape),
      shared_(shared),
      host_(shared),
      slice_floats_(std::ssize(shared) / (sliced ? shape_.batch : 1)) {
  if (load.by_columns[matrix]) {
    transposed_ = std::make_unique<GuardedMatrix>(
        matrix, PageLayout(std::ssize(shared), load.guarded_end), -1);
    transposed_->fill_slack();
    host_ = transposed_->values();
    if (matrix != kC) {
      transpose(shared_, host_, shape_.rows(matrix), shape_.columns(matrix));
      transposed_->make_read_only();
    }
  }

  const cl::Context context = queue_.getInfo<CL_QUEUE_CONTEXT>();
  const int64_t count = std::ssize(shared) / slice_floats_;
  const size_t slice_bytes = slice_floats_ * kFloatBytes;
  if (load.in_place) {
    // Intel's driver copies a read-only buffer that is not aligned. Oclgrind guards one.
    const bool is_read_only = matrix != kC && is_oclgrind(queue_.getInfo<CL_QUEUE_DEVICE>());
    const cl_mem_flags flags =
        CL_MEM_USE_HOST_PTR | (is_read_only ? CL_MEM_READ_ONLY : CL_MEM_READ_WRITE);
    for (int64_t i = 0; i < count; i++)
      slices_.emplace_back(context, flags, slice_bytes, host_slice(i).data());
    show_contents_to_oclgrind(queue_, slices_.front());
    return;
  }
  const int64_t alignment =
      queue_.getInfo<CL_QUEUE_DEVICE>().getInfo<CL_DEVICE_MEM_BASE_ADDR_ALIGN>() / 32;
  red_zone_floats_ = round_up(load.red_zone_bytes / kFloatBytes, alignment);
  pitch_ = round_up(slice_floats_, alignment);
  const size_t bytes = (2 * red_zone_floats_ + count * pitch_) * kFloatBytes;
  whole_ = cl::Buffer(context, CL_MEM_READ_WRITE, bytes);
  queue_.enqueueFillBuffer(whole_, kRedZoneFiller, 0, bytes);
  for (int64_t i = 0; i < count; i++) {
    const cl_buffer_region region{size_t((red_zone_floats_ + i * pitch_) * kFloatBytes),
                                  slice_bytes};
    slices_.push_back(
        whole_.createSubBuffer(CL_MEM_READ_WRITE, CL_BUFFER_CREATE_TYPE_REGION, &region));
  }
}

std::span<float> DeviceMatrix::host_slice(size_t slice) const {
  return host_.subspan(slice * slice_floats_, slice_floats_);
}

double DeviceMatrix::upload() {
  if (whole_() == nullptr) return 0;
  queue_.finish();
  const HostClock clock;
  std::vector<cl::Event> copies(slices());
  for (size_t i = 0; i < slices(); i++) {
    queue_.enqueueWriteBuffer(slices_[i], CL_FALSE, 0, host_slice(i).size_bytes(),
                              host_slice(i).data(), nullptr, &copies[i]);
  }
  return total_ms(copies, clock);
}

double DeviceMatrix::download() {
  // Reading a buffer into the memory that it uses copies nothing, unless the driver kept a copy.
  const HostClock clock;
  std::vector<cl::Event> copies(transfer_buffers_.empty() ? slices() : 0);
  for (size_t i = 0; i < copies.size(); i++) {
    queue_.enqueueReadBuffer(slices_[i], CL_FALSE, 0, host_slice(i).size_bytes(),
                             host_slice(i).data(), nullptr, &copies[i]);
  }
  const double ms = copies.empty() ? 0 : total_ms(copies, clock);
  if (transposed_) {
    transposed_->audit_slack();
    transpose(host_, shared_, shape_.columns(matrix_), shape_.rows(matrix_));
  }
  return whole_() == nullptr ? 0 : ms;
}

void DeviceMatrix::fill(float value) {
  for (size_t i = 0; i < slices(); i++)
    queue_.enqueueFillBuffer(buffer(i), value, 0, slice_floats_ * kFloatBytes);
  show_contents_to_oclgrind(queue_, slices_.front());
}

void DeviceMatrix::use_transfer_mode(TransferMode mode) {
  while (transfer_buffers_.size() < slices()) {
    transfer_buffers_.push_back(make_transfer_buffer(mode, queue_, slice_floats_ * kFloatBytes));
    std::fill_n(static_cast<float*>(transfer_buffers_.back()->open()), slice_floats_, 0.0f);
    transfer_buffers_.back()->send();
  }
}

double DeviceMatrix::write_to_transfer_buffers() {
  double ms = 0;
  for (size_t i = 0; i < slices(); i++) {
    const HostClock clock;
    auto* const memory = static_cast<float*>(transfer_buffers_[i]->open());
    ms += clock.milliseconds();
    std::copy_n(host_slice(i).data(), slice_floats_, memory);
  }
  return ms;
}

void DeviceMatrix::send() {
  for (const auto& transfer_buffer : transfer_buffers_) transfer_buffer->send();
}

std::vector<const void*> DeviceMatrix::fetch() {
  std::vector<const void*> results(slices());
  for (size_t i = 0; i < slices(); i++) results[i] = transfer_buffers_[i]->fetch();
  return results;
}

void DeviceMatrix::take_results(const std::vector<const void*>& results) {
  for (size_t i = 0; i < slices(); i++) {
    std::copy_n(static_cast<const float*>(results[i]), slice_floats_, host_slice(i).data());
    transfer_buffers_[i]->close();
  }
}

void DeviceMatrix::audit() const {
  if (whole_() == nullptr) return;  // guard pages have stopped any such write
  for (size_t i = 0; i < slices(); i++) {
    const int64_t after = pitch_ - slice_floats_ + (i + 1 == slices() ? red_zone_floats_ : 0);
    audit_range(slice_floats_, after, nullptr, i);
    if (matrix_ != kC) audit_range(0, slice_floats_, host_slice(i).data(), i);
  }
  audit_range(-red_zone_floats_, red_zone_floats_, nullptr, 0);
}

// Compares `count` floats, from index `first` of a slice, with `expected` or else with the filler.
void DeviceMatrix::audit_range(int64_t first, int64_t count, const float* expected,
                               size_t slice) const {
  constexpr int64_t kPanel = int64_t{1} << 20;
  std::vector<float> panel(std::min(count, kPanel));
  const int64_t origin = red_zone_floats_ + int64_t(slice) * pitch_ + first;
  for (int64_t done = 0; done < count; done += kPanel) {
    const int64_t size = std::min(kPanel, count - done);
    queue_.enqueueReadBuffer(whole_, CL_TRUE, (origin + done) * kFloatBytes, size * kFloatBytes,
                             panel.data());
    for (int64_t i = 0; i < size; i++) {
      if (!same_bits(panel[i], expected != nullptr ? expected[done + i] : kRedZoneFiller)) {
        throw fault_of({matrix_, GuardHit::Access::write, first + done + i, slice_floats_});
      }
    }
  }
}

}  // namespace sgemm
