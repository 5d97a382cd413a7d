#include "library/spy.h"

#include <CL/cl.h>
#include <dlfcn.h>

#include <mutex>

#define REAL(function) (reinterpret_cast<decltype(function)*>(dlsym(RTLD_NEXT, #function)))

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the headers' names vary
cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void* memory,
                      cl_int* error) {
  spy.buffers_made++;
  return REAL(clCreateBuffer)(context, flags, size, memory, error);
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char** texts,
                                     const size_t* lengths, cl_int* error) {
  spy.sources_compiled++;
  std::string source(texts[0], lengths[0]);
  if (const size_t at = source.find(spy.miscompiled);
      !spy.miscompiled.empty() && at != std::string::npos) {
    const char* spoilt = source.replace(at, spy.miscompiled.size(), spy.mistake).c_str();
    return REAL(clCreateProgramWithSource)(context, 1, &spoilt, nullptr, error);
  }
  return REAL(clCreateProgramWithSource)(context, count, texts, lengths, error);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                              const size_t* offset, const size_t* global, const size_t* local,
                              cl_uint count, const cl_event* after, cl_event* event) {
  spy.launches++;
  return REAL(clEnqueueNDRangeKernel)(queue, kernel, dimensions, offset, global, local, count,
                                      after, event);
}

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id* devices,
                      const char* options, void (*notify)(cl_program, void*), void* data) {
  static std::mutex mutex;
  if (const std::lock_guard lock(mutex); options != nullptr && *options != '\0')
    spy.last_build_options = options;
  return REAL(clBuildProgram)(program, count, devices, options, notify, data);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
