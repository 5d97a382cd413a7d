// Runs `fast` or `split`, through the same library call that any program would make.

#include "gemm/gemm.h"
#include "worker/backends/opencl_backend.h"

namespace sgemm {
namespace {

class LibraryBackend : public OpenClBackend {
 public:
  LibraryBackend(const cl::Device& device, const GemmOptions& options)
      : OpenClBackend(device, true), gemm_(context(), device, options) {}

  std::string settings() const override { return gemm_.settings(shape()); }
  Route route() override { return gemm_.last_route(); }

 private:
  cl::Event enqueue(const BoundLaunch& /*launch*/, const Shape& shape,
                    const Conveyor::Buffers& buffers) override {
    gemm_.enqueue(queue(), plain_problem(shape), buffers[kA], buffers[kB], buffers[kC]);
    return {};
  }

  Gemm gemm_;
};

}  // namespace

std::unique_ptr<Backend> make_library_backend(const cl::Device& device, const Variables& parameters,
                                              bool split) {
  return std::make_unique<LibraryBackend>(
      device, GemmOptions{.parameters = parameters,
                          .arithmetic = split ? Arithmetic::split : Arithmetic::fp32});
}

}  // namespace sgemm
