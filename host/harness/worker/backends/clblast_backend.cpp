// Runs CLBlast, with the tunings that it ships or with given parameters for its Xgemm kernel.

#include "harness/worker/backends/opencl_backend.h"

// After the bindings, which choose the OpenCL version.
#include <clblast.h>

#include "base/format.h"
#include "base/loaded_library.h"

namespace sgemm {
namespace {

constexpr auto kByRows = clblast::Layout::kRowMajor;

clblast::Transpose transpose_of(const Problem& problem, Matrix matrix) {
  return problem.by_rows(matrix) ? clblast::Transpose::kNo : clblast::Transpose::kYes;
}

void require_success(clblast::StatusCode status) {
  if (status == clblast::StatusCode::kOpenCLBuildProgramFailure)
    throw KernelFault(Cause::build_error, "CLBlast could not build its kernels");
  // Above its own codes, it passes on those of OpenCL.
  if (int(status) < 0 && status > clblast::StatusCode::kInsufficientMemoryY)
    throw cl::Error(cl_int(status), "a call by CLBlast");
  if (status != clblast::StatusCode::kSuccess) {
    throw KernelFault(Cause::crash, formatted("CLBlast failed with status {}", int(status)));
  }
}

// A worker's environment has no drop-in that it knows by its name or folder. This finds a copy.
void require_real_clblast() {
  const auto* const in_use = reinterpret_cast<const void*>(&clblast::ClearCache);
  if (is_in_drop_in(in_use)) {
    throw KernelFault(Cause::unsupported,
                      formatted("{} is sgemm's own drop-in, and hides the real CLBlast; take it "
                                "off LD_PRELOAD or LD_LIBRARY_PATH for this command",
                                library_of(in_use)));
  }
}

void override_parameters(const cl::Device& device, const std::string& kernel,
                         const Variables& parameters) {
  std::unordered_map<std::string, size_t> values;
  require_success(
      clblast::RetrieveParameters(device(), kernel, clblast::Precision::kSingle, values));
  for (const auto& [name, value] : parameters) values[name] = size_t(value);
  require_success(
      clblast::OverrideParameters(device(), kernel, clblast::Precision::kSingle, values));
}

class ClblastBackend : public OpenClBackend {
 public:
  ClblastBackend(const cl::Device& device, const Variables& parameters)
      : OpenClBackend(device, true),
        settings_(parameters.empty() ? "as shipped" : format_variables(parameters)) {
    require_real_clblast();
    if (parameters.empty()) return;
    override_parameters(device, "Xgemm", parameters);
    // Small products would otherwise go to another kernel, which these parameters do not reach.
    override_parameters(device, "GemmRoutine", {{"XGEMM_MIN_INDIRECT_SIZE", 0}});
  }

  std::string settings() override { return settings_; }

  void unload() override {
    OpenClBackend::unload();
    temporary_ = cl::Buffer();
  }

 private:
  // Given no temporary buffer, CLBlast would allocate one inside each timed call.
  void prepare(const Shape& shape) override {
    const auto [m, n, k, batch] = shape;
    const Problem problem = problem_of(shape);
    cl_command_queue handle = queue()();
    size_t bytes = 0;
    require_success(clblast::GemmTempBufferSize<float>(
        kByRows, transpose_of(problem, kA), transpose_of(problem, kB), m, n, k, 0,
        problem.a.leading, 0, problem.b.leading, 0, n, &handle, bytes));
    if (int64_t(bytes) * batch >
        std::min(open_device().info.max_buffer_bytes, kMaxSize * kFloatBytes)) {
      throw KernelFault(Cause::unsupported,
                        "CLBlast's padded copies of the matrices would not fit in one buffer");
    }
    // Its batched routine takes no such buffer.
    if (batch == 1 && bytes > (temporary_() == nullptr ? 0 : temporary_.getInfo<CL_MEM_SIZE>())) {
      temporary_ = cl::Buffer(context(), CL_MEM_READ_WRITE, bytes);
      queue().enqueueFillBuffer(temporary_, 0.0F, 0, bytes);  // drivers allocate at first use
    }
  }

  cl::Event enqueue(const BoundLaunch& /*launch*/, const Shape& shape,
                    const PanelPipeline::Buffers& buffers) override {
    const auto [m, n, k, batch] = shape;
    const Problem problem = problem_of(shape);
    cl_command_queue handle = queue()();
    cl_mem a = buffers[kA]();
    cl_mem b = buffers[kB]();
    cl_mem c = buffers[kC]();
    require_success(
        batch == 1 ? clblast::Gemm(kByRows, transpose_of(problem, kA), transpose_of(problem, kB), m,
                                   n, k, 1.0F, a, 0, problem.a.leading, b, 0, problem.b.leading,
                                   0.0F, c, 0, n, &handle, nullptr, temporary_())
                   : clblast::GemmStridedBatched(kByRows, transpose_of(problem, kA),
                                                 transpose_of(problem, kB), m, n, k, 1.0F, a, 0,
                                                 problem.a.leading, m * k, b, 0, problem.b.leading,
                                                 k * n, 0.0F, c, 0, n, m * n, batch, &handle));
    return {};
  }

  std::string settings_;
  cl::Buffer temporary_;
};

}  // namespace

std::string clblast_version() {
  return formatted("{}.{}.{}", CLBLAST_VERSION_MAJOR, CLBLAST_VERSION_MINOR, CLBLAST_VERSION_PATCH);
}

std::unique_ptr<Backend> make_clblast_backend(const cl::Device& device,
                                              const Variables& parameters) {
  return std::make_unique<ClblastBackend>(device, parameters);
}

}  // namespace sgemm
