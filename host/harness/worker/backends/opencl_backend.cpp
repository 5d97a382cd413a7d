#include "harness/worker/backends/opencl_backend.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/format.h"
#include "harness/verify/poison.h"
#include "harness/worker/oclgrind.h"

namespace sgemm {

cl::NDRange to_range(const std::vector<int64_t>& sizes) {
  switch (sizes.size()) {
    case 0:
      return cl::NullRange;
    case 1:
      return {size_t(sizes[0])};
    case 2:
      return {size_t(sizes[0]), size_t(sizes[1])};
    default:
      return {size_t(sizes[0]), size_t(sizes[1]), size_t(sizes[2])};
  }
}

OpenClBackend::OpenClBackend(const cl::Device& device, bool takes_batches)
    : open_(device), takes_batches_(takes_batches) {}

double OpenClBackend::load(const Load& load, const HostMatrices& matrices) {
  shape_ = load.shape;
  by_columns_ = load.by_columns;
  try {
    if (load.for_streams) {
      pipeline_.emplace(
          queue(), shape_,
          std::array{matrices[kA]->values(), matrices[kB]->values(), matrices[kC]->values()});
      return 0;
    }
    prepare(shape_);
    Load possible = load;
    possible.in_place = load.in_place && (open_.works_in_place || is_oclgrind(open_.device));
    for (const Matrix which : kMatrices) {
      matrices_.emplace_back(queue(), which, matrices[which]->values(), possible, !takes_batches_);
    }
    return matrices_[kA].upload() + matrices_[kB].upload();
  } catch (const cl::Error& error) {
    throw MachineError(formatted(
        "cannot put the matrices on the device: {}; free its memory, or use a smaller size",
        describe(error)));
  }
}

cl::Event OpenClBackend::enqueue_loaded(const BoundLaunch& launch) {
  cl::Event first;
  for (size_t slice = 0; slice < matrices_[kC].slices(); slice++) {
    const cl::Event event = enqueue(
        launch, shape_,
        {matrices_[kA].buffer(slice), matrices_[kB].buffer(slice), matrices_[kC].buffer(slice)});
    if (slice == 0) first = event;
  }
  return first;
}

void OpenClBackend::stream(const Stream& stream) {
  pipeline_.value().run(stream, [this](const Panel& panel, const PanelPipeline::Buffers& buffers) {
    prepare(panel.shape);
    enqueue(panel.launch, panel.shape, buffers);
  });
}

Sample OpenClBackend::time_call(const BoundLaunch& launch, float poison, bool flush_caches) {
  GuardedMatrix::report_faults();
  matrices_[kC].fill(poison);
  before_call(launch, poison);
  return after_call(stopwatch().time([&] { return enqueue_loaded(launch); }, flush_caches));
}

Sample OpenClBackend::call_on_c(const BoundLaunch& launch) {
  GuardedMatrix::report_faults();
  matrices_[kC].upload();
  before_call(launch, kFinitePoison);
  enqueue_loaded(launch);
  queue().finish();
  return {};
}

// A program would produce its data where the mode wants it, so writing it there is not timed.
Sample OpenClBackend::time_end_to_end(const BoundLaunch& launch, float poison, TransferMode mode) {
  GuardedMatrix::report_faults();
  for (DeviceMatrix& matrix : matrices_) matrix.use_transfer_mode(mode);
  matrices_[kC].fill(poison);
  before_call(launch, poison);
  queue().finish();
  double ms = matrices_[kA].write_to_transfer_buffers() + matrices_[kB].write_to_transfer_buffers();
  const HostClock clock;
  for (const Matrix which : {kA, kB}) matrices_[which].send();
  enqueue_loaded(launch);
  const std::vector<const void*> results = matrices_[kC].fetch();
  ms += clock.milliseconds();
  matrices_[kC].take_results(results);
  return after_call({ms, ms});
}

double OpenClBackend::fetch_result() {
  stopwatch().free_scratch();
  return matrices_[kC].download();
}

void OpenClBackend::audit() {
  if (pipeline_) return;
  for (const Matrix which : {kC, kA, kB}) matrices_[which].audit();
}

void OpenClBackend::unload() {
  queue().finish();
  matrices_.clear();
  pipeline_.reset();
}

}  // namespace sgemm
