// Runs `fast`, through the same library call that any program would make.

#include "gemm/gemm.h"
#include "worker/backends/opencl_backend.h"

namespace sgemm {
namespace {

class LibraryBackend : public OpenClBackend {
 public:
  LibraryBackend(const cl::Device& device, const Variables& parameters)
      : OpenClBackend(device, true), gemm_(context(), device, {.parameters = parameters}) {}

  std::string settings() const override { return format_variables(gemm_.parameters(shape())); }

 private:
  cl::Event enqueue(const BoundLaunch& /*launch*/) override {
    gemm_.enqueue(queue(), plain_problem(shape()), matrix(kA).buffer(), matrix(kB).buffer(),
                  matrix(kC).buffer());
    return {};
  }

  Gemm gemm_;
};

}  // namespace

std::unique_ptr<Backend> make_library_backend(const cl::Device& device,
                                              const Variables& parameters) {
  return std::make_unique<LibraryBackend>(device, parameters);
}

}  // namespace sgemm
