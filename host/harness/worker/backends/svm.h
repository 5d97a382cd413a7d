#pragma once

#include <dlfcn.h>

#include "engine/device/opencl.h"

// Shared virtual memory came with OpenCL 2.0. Its functions are looked up at run time, so that the
// program still starts with an older loader.

namespace sgemm {

struct Svm {
  static constexpr cl_device_info kCapabilities = 0x1053;
  static constexpr cl_bitfield kHasCoarseGrain = 1;
  static constexpr cl_bitfield kHasFineGrain = 2;
  static constexpr cl_bitfield kFineGrainFlag = 1 << 10;

  template <class Function>
  static Function* find(const char* name) {
    return reinterpret_cast<Function*>(dlsym(RTLD_DEFAULT, name));
  }

  bool is_offered(const cl::Device& device, bool fine) const {
    cl_bitfield has = 0;
    return allocate != nullptr &&
           clGetDeviceInfo(device(), kCapabilities, sizeof has, &has, nullptr) == CL_SUCCESS &&
           (has & (fine ? kHasFineGrain : kHasCoarseGrain)) != 0;
  }

  using Allocate = void*(cl_context, cl_bitfield, size_t, cl_uint);
  using Release = void(cl_context, void*);
  using Map = cl_int(cl_command_queue, cl_bool, cl_map_flags, void*, size_t, cl_uint,
                     const cl_event*, cl_event*);
  using Unmap = cl_int(cl_command_queue, void*, cl_uint, const cl_event*, cl_event*);
  using Copy = cl_int(cl_command_queue, cl_bool, void*, const void*, size_t, cl_uint,
                      const cl_event*, cl_event*);
  using SetArgument = cl_int(cl_kernel, cl_uint, const void*);

  Allocate* allocate = find<Allocate>("clSVMAlloc");
  Release* release = find<Release>("clSVMFree");
  Map* map = find<Map>("clEnqueueSVMMap");
  Unmap* unmap = find<Unmap>("clEnqueueSVMUnmap");
  Copy* copy = find<Copy>("clEnqueueSVMMemcpy");
  SetArgument* set_argument = find<SetArgument>("clSetKernelArgSVMPointer");
};

}  // namespace sgemm
