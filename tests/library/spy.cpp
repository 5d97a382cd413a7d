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
  return REAL(clCreateProgramWithSource)(context, count, texts, lengths, error);
}

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id* devices,
                      const char* options, void (*notify)(cl_program, void*), void* data) {
  static std::mutex mutex;
  if (const std::lock_guard lock(mutex); options != nullptr && *options != '\0')
    spy.last_build_options = options;
  return REAL(clBuildProgram)(program, count, devices, options, notify, data);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
