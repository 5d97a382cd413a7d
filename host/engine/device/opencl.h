#pragma once

// The one place that includes the OpenCL bindings, so that all code agrees on their settings.
#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#include <CL/opencl.hpp>

#include <string>

namespace sgemm {

// "clFinish failed with CL_OUT_OF_RESOURCES (-5)"
std::string describe(const cl::Error& error);

// Whether a kernel that faults while it runs can make a call fail so.
bool may_come_of_kernel(const cl::Error& error);

inline bool is_out_of_memory(const cl::Error& error) {
  return error.err() == CL_OUT_OF_HOST_MEMORY || error.err() == CL_MEM_OBJECT_ALLOCATION_FAILURE;
}

// Throws a KernelFault with the compiler's log if the source does not build.
cl::Program build_program(const cl::Context& context, const cl::Device& device,
                          const std::string& source, const std::string& options = "");

cl::Program build_program(cl::Program program, const cl::Device& device,
                          const std::string& options = "");

// Of a program that was built for one device. Empty if the driver gives none.
std::string binary_of(const cl::Program& program);
cl::Program build_binary(const cl::Context& context, const cl::Device& device,
                         const std::string& binary, const std::string& options);

// By the device's clock, of commands that have finished.
inline cl_ulong start_of(const cl::Event& event) {
  return event.getProfilingInfo<CL_PROFILING_COMMAND_START>();
}
inline cl_ulong end_of(const cl::Event& event) {
  return event.getProfilingInfo<CL_PROFILING_COMMAND_END>();
}
inline double ms_between(cl_ulong earlier, cl_ulong later) {
  return 1e-6 * double(int64_t(later - earlier));
}
inline double duration_ms(const cl::Event& event) {
  return ms_between(start_of(event), end_of(event));
}

template <class... Arguments>
void set_arguments(cl::Kernel& kernel, const Arguments&... arguments) {
  cl_uint index = 0;
  (kernel.setArg(index++, arguments), ...);
}

}  // namespace sgemm
