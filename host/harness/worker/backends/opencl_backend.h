#pragma once

#include <vector>

#include "harness/worker/backends/backend.h"
#include "harness/worker/backends/device_matrix.h"
#include "harness/worker/backends/open_device.h"
#include "harness/worker/backends/panel_pipeline.h"
#include "harness/worker/backends/transposing.h"

namespace sgemm {

cl::NDRange to_range(const std::vector<int64_t>& sizes);

// The buffers and timing that all OpenCL kernels share, so that all are measured alike.
class OpenClBackend : public Backend {
 public:
  bool driver_cuts_loops() const override { return open_.cuts_loops; }
  double load(const Load& load, const HostMatrices& matrices) override;
  Sample time_call(const BoundLaunch& launch, float poison, bool flush_caches) override;
  Sample time_end_to_end(const BoundLaunch& launch, float poison, TransferMode mode) override;
  Sample call_on_c(const BoundLaunch& launch) override;
  void stream(const Stream& stream) override;
  double fetch_result() override;
  void audit() override;
  void unload() override;

 protected:
  OpenClBackend(const cl::Device& device, bool takes_batches);

  // Runs before any call on the shape.
  virtual void prepare(const Shape& /*shape*/) {}
  // These surround a timed call, outside its time.
  virtual void before_call(const BoundLaunch& /*launch*/, float /*poison*/) {}
  virtual Sample after_call(Sample sample) { return sample; }
  // Queues C = A * B. Returns the event of the first kernel, if it has that.
  virtual cl::Event enqueue(const BoundLaunch& launch, const Shape& shape,
                            const PanelPipeline::Buffers& buffers) = 0;

  const cl::CommandQueue& queue() const { return open_.queue; }
  const cl::Context& context() const { return open_.context; }
  const OpenDevice& open_device() const { return open_; }
  Stopwatch& stopwatch() { return open_.stopwatch; }
  const Shape& shape() const { return shape_; }
  // For a library, which is told how the loaded A and B are stored.
  Problem problem_of(const Shape& shape) const { return stored_problem(shape, by_columns_); }

 private:
  cl::Event enqueue_loaded(const BoundLaunch& launch);

  OpenDevice open_;
  bool takes_batches_;
  Shape shape_;
  Storage by_columns_{};
  std::vector<DeviceMatrix> matrices_;
  std::optional<PanelPipeline> pipeline_;
};

}  // namespace sgemm
