// Runs `fast`, `split` or `auto`, through the same library call that any program would make.

#include "engine/device/discovery.h"
#include "engine/gemm/gemm.h"
#include "engine/profile/rates.h"
#include "harness/worker/backends/opencl_backend.h"

namespace sgemm {
namespace {

class LibraryBackend : public OpenClBackend {
 public:
  LibraryBackend(const cl::Device& device, const GemmOptions& options)
      : OpenClBackend(device, true), gemm_(context(), device, options) {}

  std::string settings() override { return gemm_.settings(problem_of(shape())); }
  double empty_launch_ms() override { return stopwatch().empty_launch_ms(); }
  Route route() override { return gemm_.last_route(); }

 private:
  cl::Event enqueue(const BoundLaunch& /*launch*/, const Shape& shape,
                    const PanelPipeline::Buffers& buffers) override {
    gemm_.enqueue(queue(), problem_of(shape), buffers[kA], buffers[kB], buffers[kC]);
    return {};
  }

  Gemm gemm_;
};

}  // namespace

std::unique_ptr<Backend> make_library_backend(const cl::Device& device, const Build& build) {
  const Arithmetic arithmetic = build.engine == Engine::fast    ? Arithmetic::fp32
                                : build.engine == Engine::split ? Arithmetic::split
                                                                : Arithmetic::automatic;
  return std::make_unique<LibraryBackend>(
      device, GemmOptions{.parameters = build.parameters,
                          .arithmetic = arithmetic,
                          .machine = known_rates(inspect_device(device))});
}

}  // namespace sgemm
