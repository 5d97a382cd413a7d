// Runs a .cl file.

#include <bit>
#include <map>

#include "base/format.h"
#include "base/strings.h"
#include "harness/worker/backends/opencl_backend.h"

namespace sgemm {
namespace {

Parameter inspect_parameter(const cl::Kernel& kernel, cl_uint index) {
  Parameter parameter{kernel.getArgInfo<CL_KERNEL_ARG_NAME>(index),
                      kernel.getArgInfo<CL_KERNEL_ARG_TYPE_NAME>(index)};
  parameter.type = std::string(trim(parameter.type.substr(0, parameter.type.find('*'))));
  const auto space = kernel.getArgInfo<CL_KERNEL_ARG_ADDRESS_QUALIFIER>(index);
  if (space != CL_KERNEL_ARG_ADDRESS_PRIVATE) {
    parameter.space =
        space == CL_KERNEL_ARG_ADDRESS_LOCAL ? AddressSpace::local : AddressSpace::global;
  }
  parameter.read_only =
      space == CL_KERNEL_ARG_ADDRESS_CONSTANT ||
      (kernel.getArgInfo<CL_KERNEL_ARG_TYPE_QUALIFIER>(index) & CL_KERNEL_ARG_TYPE_CONST) != 0;
  return parameter;
}

Signature inspect_kernel(const cl::Kernel& kernel, const cl::Device& device) {
  Signature signature{
      .entry = kernel.getInfo<CL_KERNEL_FUNCTION_NAME>(),
      .local_bytes = int64_t(kernel.getWorkGroupInfo<CL_KERNEL_LOCAL_MEM_SIZE>(device))};
  for (cl_uint i = 0; i < kernel.getInfo<CL_KERNEL_NUM_ARGS>(); i++) {
    signature.parameters.push_back(inspect_parameter(kernel, i));
  }
  const auto required = kernel.getWorkGroupInfo<CL_KERNEL_COMPILE_WORK_GROUP_SIZE>(device);
  if (required[0] != 0)
    signature.required_local.assign(required.begin(), required.begin() + (required[2] > 1 ? 3 : 2));
  return signature;
}

class FileBackend : public OpenClBackend {
 public:
  FileBackend(const cl::Device& device, const Build& build) : OpenClBackend(device, false) {
    cl::Program program = build_program(
        context(), device, build.source,
        build.optimised ? "-cl-kernel-arg-info" : "-cl-kernel-arg-info -cl-opt-disable");
    std::vector<cl::Kernel> kernels;
    if (program.getInfo<CL_PROGRAM_NUM_KERNELS>() > 0) program.createKernels(&kernels);
    for (const cl::Kernel& kernel : kernels) {
      signatures_.push_back(inspect_kernel(kernel, device));
      kernels_[signatures_.back().entry] = kernel;
    }
  }

  std::vector<Signature> signatures() const override { return signatures_; }

 private:
  cl::Event enqueue(const BoundLaunch& launch, const Shape& /*shape*/,
                    const PanelPipeline::Buffers& buffers) override {
    cl::Kernel& kernel = kernels_.at(launch.entry);
    cl::Event first;
    try {
      for (cl_uint i = 0; i < launch.arguments.size(); i++)
        set_argument(kernel, i, launch.arguments[i], buffers);
      queue().enqueueNDRangeKernel(kernel, cl::NullRange, to_range(launch.global),
                                   to_range(launch.local), nullptr, &first);
    } catch (const cl::Error& error) {
      throw KernelFault(
          error.err() == CL_INVALID_WORK_GROUP_SIZE ? Cause::bad_work_group : Cause::refused,
          formatted("the driver refused the launch with local size {} and global size {}: {}; try "
                    "a smaller work-group, or less private or local memory",
                    format_range(launch.local), format_range(launch.global), describe(error)));
    }
    return first;
  }

  static void set_argument(cl::Kernel& kernel, cl_uint index, const Argument& argument,
                           const PanelPipeline::Buffers& buffers) {
    switch (argument.kind) {
      case Argument::Kind::matrix:
        kernel.setArg(index, buffers.at(argument.value));
        break;
      case Argument::Kind::int32:
        kernel.setArg(index, cl_int(argument.value));
        break;
      case Argument::Kind::int64:
        kernel.setArg(index, cl_long(argument.value));
        break;
      case Argument::Kind::real:
        kernel.setArg(index, cl_float(argument.value));
        break;
      case Argument::Kind::real_bits:
        kernel.setArg(index, std::bit_cast<cl_float>(uint32_t(argument.value)));
        break;
      case Argument::Kind::local_bytes:
        kernel.setArg(index, cl::Local(argument.value));
        break;
    }
  }

  std::vector<Signature> signatures_;
  std::map<std::string, cl::Kernel> kernels_;
};

}  // namespace

std::unique_ptr<Backend> make_file_backend(const cl::Device& device, const Build& build) {
  return std::make_unique<FileBackend>(device, build);
}

}  // namespace sgemm
