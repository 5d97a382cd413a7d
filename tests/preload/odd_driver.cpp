// Makes the real driver behave as others do, in the way that SGEMM_TEST_DRIVER names.

#include <CL/cl.h>
#include <dlfcn.h>

#include <array>
#include <cstdlib>
#include <string>
#include <string_view>

#define REAL(function) reinterpret_cast<decltype(&(function))>(dlsym(RTLD_NEXT, #function))

namespace {

bool acts(std::string_view way) {
  const char* const chosen = std::getenv("SGEMM_TEST_DRIVER");
  return chosen != nullptr && chosen == way;
}

bool is_users(cl_kernel kernel) {
  std::array<char, 256> name{};
  clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, name.size(), name.data(), nullptr);
  return std::string_view(name.data()) == "unlucky";
}

// AMD's rule.
size_t most_items(cl_kernel kernel) {
  std::array<size_t, 3> required{};
  REAL(clGetKernelWorkGroupInfo)
  (kernel, nullptr, CL_KERNEL_COMPILE_WORK_GROUP_SIZE, sizeof required, required.data(), nullptr);
  return required[0] != 0 ? required[0] * required[1] * required[2] : 256;
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" {

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info name, size_t room, void* value,
                       size_t* size) {
  const cl_int status = REAL(clGetDeviceInfo)(device, name, room, value, size);
  if (acts("amd") && name == CL_DEVICE_MAX_WORK_GROUP_SIZE && value != nullptr)
    *static_cast<size_t*>(value) = 256;
  return status;
}

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device,
                                cl_kernel_work_group_info name, size_t room, void* value,
                                size_t* size) {
  const cl_int status = REAL(clGetKernelWorkGroupInfo)(kernel, device, name, room, value, size);
  if (acts("amd") && name == CL_KERNEL_WORK_GROUP_SIZE && value != nullptr)
    *static_cast<size_t*>(value) = most_items(kernel);
  return status;
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                              const size_t* offset, const size_t* global, const size_t* local,
                              cl_uint waits, const cl_event* wait_list, cl_event* event) {
  size_t items = 1;
  for (cl_uint i = 0; i < dimensions && local != nullptr; i++) items *= local[i];
  if (acts("amd") && items > most_items(kernel)) return CL_INVALID_WORK_GROUP_SIZE;
  if (acts("no-memory") && is_users(kernel)) return CL_OUT_OF_HOST_MEMORY;
  return REAL(clEnqueueNDRangeKernel)(queue, kernel, dimensions, offset, global, local, waits,
                                      wait_list, event);
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char** texts,
                                     const size_t* lengths, cl_int* status) {
  if (acts("compiler-crash") && std::string(texts[0]).find("unlucky") != std::string::npos)
    std::abort();
  return REAL(clCreateProgramWithSource)(context, count, texts, lengths, status);
}

// Intel's GPU driver stamps a marker without waiting for the work ahead of it.
cl_int clGetEventProfilingInfo(cl_event event, cl_profiling_info name, size_t room, void* value,
                               size_t* size) {
  cl_command_type type = 0;
  clGetEventInfo(event, CL_EVENT_COMMAND_TYPE, sizeof type, &type, nullptr);
  const bool is_early = acts("early-markers") && type == CL_COMMAND_MARKER;
  const cl_int status = REAL(clGetEventProfilingInfo)(event, name, room, value, size);
  static cl_ulong stamp = 0;
  if (is_early) *static_cast<cl_ulong*>(value) = ++stamp;
  return status;
}

// Intel's CPU driver copies some of the host's memory, as any driver may.
cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void* memory,
                      cl_int* status) {
  if (acts("copies") && (flags & CL_MEM_USE_HOST_PTR) != 0)
    flags ^= CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR;
  return REAL(clCreateBuffer)(context, flags, size, memory, status);
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
