#include "engine/device/opencl.h"

#include <map>

#include "base/format.h"
#include "base/status.h"

namespace sgemm {

std::string describe(const cl::Error& error) {
#define NAMED(code) \
  { code, #code }
  static const std::map<cl_int, const char*> names = {
      NAMED(CL_DEVICE_NOT_AVAILABLE),
      NAMED(CL_COMPILER_NOT_AVAILABLE),
      NAMED(CL_MEM_OBJECT_ALLOCATION_FAILURE),
      NAMED(CL_OUT_OF_RESOURCES),
      NAMED(CL_OUT_OF_HOST_MEMORY),
      NAMED(CL_BUILD_PROGRAM_FAILURE),
      NAMED(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST),
      NAMED(CL_KERNEL_ARG_INFO_NOT_AVAILABLE),
      NAMED(CL_INVALID_VALUE),
      NAMED(CL_INVALID_CONTEXT),
      NAMED(CL_INVALID_COMMAND_QUEUE),
      NAMED(CL_INVALID_MEM_OBJECT),
      NAMED(CL_INVALID_BUILD_OPTIONS),
      NAMED(CL_INVALID_ARG_VALUE),
      NAMED(CL_INVALID_ARG_SIZE),
      NAMED(CL_INVALID_KERNEL_ARGS),
      NAMED(CL_INVALID_WORK_GROUP_SIZE),
      NAMED(CL_INVALID_WORK_ITEM_SIZE),
      NAMED(CL_INVALID_EVENT_WAIT_LIST),
      NAMED(CL_INVALID_EVENT),
      NAMED(CL_INVALID_OPERATION),
      NAMED(CL_INVALID_PROGRAM_EXECUTABLE),
      NAMED(CL_INVALID_QUEUE_PROPERTIES),
      NAMED(CL_PROFILING_INFO_NOT_AVAILABLE),
      NAMED(CL_INVALID_BUFFER_SIZE),
      NAMED(CL_INVALID_GLOBAL_WORK_SIZE)};
#undef NAMED
  const auto name = names.find(error.err());
  return formatted("{} failed with {} ({})", error.what(),
                   name != names.end() ? name->second : "an error", error.err());
}

bool may_come_of_kernel(const cl::Error& error) {
  const cl_int code = error.err();
  // NVIDIA's driver has the last two ways to say so.
  return code == CL_OUT_OF_RESOURCES || code == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST ||
         code == CL_INVALID_COMMAND_QUEUE || code == -9999;
}

cl::Program build_program(const cl::Context& context, const cl::Device& device,
                          const std::string& source, const std::string& options) {
  return build_program(cl::Program(context, source), device, options);
}

cl::Program build_program(cl::Program program, const cl::Device& device,
                          const std::string& options) {
  try {
    program.build({device}, options.c_str());
  } catch (const cl::Error& error) {
    const std::string log = program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device);
    // NVIDIA's driver has codes of its own for what its assembler refuses, and then gives a log.
    const bool is_of_source = error.err() == CL_BUILD_PROGRAM_FAILURE ||
                              error.err() == CL_INVALID_BUILD_OPTIONS ||
                              (!log.empty() && error.err() != CL_OUT_OF_HOST_MEMORY);
    if (!is_of_source) throw;
    throw KernelFault(Cause::build_error, log.empty() ? describe(error) : log);
  }
  return program;
}

std::string binary_of(const cl::Program& program) {
  // There is one for each device of the context, and the others are empty.
  for (const auto& binary : program.getInfo<CL_PROGRAM_BINARIES>()) {
    if (!binary.empty()) return {binary.begin(), binary.end()};
  }
  return "";
}

cl::Program build_binary(const cl::Context& context, const cl::Device& device,
                         const std::string& binary, const std::string& options) {
  return build_program(
      cl::Program(context, {device}, cl::Program::Binaries{{binary.begin(), binary.end()}}), device,
      options);
}

}  // namespace sgemm
