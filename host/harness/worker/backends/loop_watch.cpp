#include "harness/worker/backends/loop_watch.h"

#include "base/format.h"
#include "base/strings.h"
#include "harness/worker/driver_fault.h"

namespace sgemm {
namespace {

constexpr const char* kWatchPrefix = "sgemm_watch_";

std::string watching_kernel(const cl::Kernel& kernel) {
  std::vector<std::string> parameters;
  std::vector<std::string> arguments;
  for (cl_uint i = 0; i < kernel.getInfo<CL_KERNEL_NUM_ARGS>(); i++) {
    const auto space = kernel.getArgInfo<CL_KERNEL_ARG_ADDRESS_QUALIFIER>(i);
    arguments.push_back(formatted("sgemm_{}", i));
    parameters.push_back(formatted("{} {} {}",
                                   space == CL_KERNEL_ARG_ADDRESS_GLOBAL     ? "__global"
                                   : space == CL_KERNEL_ARG_ADDRESS_CONSTANT ? "__constant"
                                   : space == CL_KERNEL_ARG_ADDRESS_LOCAL    ? "__local"
                                                                             : "",
                                   kernel.getArgInfo<CL_KERNEL_ARG_TYPE_NAME>(i),
                                   arguments.back()));
  }
  parameters.emplace_back("volatile __global int* sgemm_cut");
  const std::string entry = kernel.getInfo<CL_KERNEL_FUNCTION_NAME>();
  return formatted(
      "\n__kernel void {}{}({}) {{\n"
      "  {}({});\n"
      "  int sgemm_sum = 0;\n"
      "  for (int sgemm_i = 0; sgemm_i < sgemm_cut[1]; sgemm_i++) sgemm_sum += sgemm_cut[1];\n"
      "  if (sgemm_sum != 4) sgemm_cut[0] = 1;\n"
      "}}\n",
      kWatchPrefix, entry, join(parameters, ", "), entry, join(arguments, ", "));
}

}  // namespace

LoopWatch::LoopWatch(const OpenDevice& open, std::string source, const std::string& options,
                     const std::vector<cl::Kernel>& kernels)
    : open_(open) {
  source += "\n";  // its last line may end with a backslash
  for (const cl::Kernel& kernel : kernels) source += watching_kernel(kernel);
  try {
    program_ = build_program(open.context, open.device, source, options);
  } catch (const KernelFault&) {
    throw driver_fault(open.info,
                       formatted("{}, and this file cannot be watched for that", kCutsLoops));
  }
  std::array<cl_int, 2> flag_and_rounds = {0, 2};
  was_cut_ = cl::Buffer(open.context, CL_MEM_COPY_HOST_PTR, sizeof flag_and_rounds,
                        flag_and_rounds.data());
}

cl::Kernel LoopWatch::kernel_for(const std::string& entry) const {
  cl::Kernel kernel(program_, (kWatchPrefix + entry).c_str());
  kernel.setArg(kernel.getInfo<CL_KERNEL_NUM_ARGS>() - 1, was_cut_);
  return kernel;
}

void LoopWatch::require_whole_loops() const {
  cl_int was_cut = 0;
  open_.queue.enqueueReadBuffer(was_cut_, CL_TRUE, 0, sizeof was_cut, &was_cut);
  if (was_cut != 0)
    throw driver_fault(open_.info, formatted("{}, and this kernel runs longer", kCutsLoops));
}

}  // namespace sgemm
