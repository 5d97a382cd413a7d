// Shows, with nothing of sgemm, the faults of the first OpenCL device's driver that sgemm works
// around or refuses. Build it with: cc show_faults.c -lOpenCL

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>

static const char* source =
    "kernel void count(volatile global uint* n) { for (uint i = 0; i < 70000; i++) *n += 1; }\n"
    "kernel void share(global uint* n) {\n"
    "  local uint words[1024];\n"
    "  words[get_local_id(0)] = *n;\n"
    "  barrier(CLK_LOCAL_MEM_FENCE);\n"
    "  *n = words[*n];\n"
    "}\n"
    "kernel void spin(global uint* n) { for (volatile int on = 1; on;) {} *n = 0; }\n"
    "typedef struct { long a; int b; } Padded;\n"
    "kernel void take(global long* n, Padded p) { *n = p.a + p.b; }\n";

static void tell(int is_faulty, const char* subject, const char* format, long found) {
  printf("%s: %s: ", subject, is_faulty ? "FAULT" : "right");
  printf(format, found);
  printf("\n");
}

int main(void) {
  cl_platform_id platform = NULL;
  cl_device_id device = NULL;
  clGetPlatformIDs(1, &platform, NULL);
  if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL) != CL_SUCCESS) return 1;
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  cl_command_queue queue = clCreateCommandQueue(context, device, CL_QUEUE_PROFILING_ENABLE, NULL);
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  if (clBuildProgram(program, 1, &device, "", NULL, NULL) != CL_SUCCESS) return 1;

  cl_uint rounds = 0;
  cl_mem counter = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof rounds, &rounds, NULL);
  cl_kernel count = clCreateKernel(program, "count", NULL);
  clSetKernelArg(count, 0, sizeof(cl_mem), &counter);
  const size_t one = 1;
  cl_event done = NULL;
  clEnqueueNDRangeKernel(queue, count, 1, NULL, &one, &one, 0, NULL, &done);
  clEnqueueReadBuffer(queue, counter, CL_TRUE, 0, sizeof rounds, &rounds, 0, NULL, NULL);
  tell(rounds != 70000, "loops", "a loop of 70000 rounds made %ld", (long)rounds);

  // A right driver would hang.
  if (rounds != 70000) {
    cl_kernel spin = clCreateKernel(program, "spin", NULL);
    clSetKernelArg(spin, 0, sizeof(cl_mem), &counter);
    clEnqueueNDRangeKernel(queue, spin, 1, NULL, &one, &one, 0, NULL, NULL);
    tell(1, "endless loop", "it has ended, with status %ld", clFinish(queue));
  }

  cl_ulong start = 0;
  cl_ulong end = 0;
  clGetEventProfilingInfo(done, CL_PROFILING_COMMAND_START, sizeof start, &start, NULL);
  clGetEventProfilingInfo(done, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL);
  tell(end < start + 1000, "events", "that loop took %ld ns", (long)(end - start));

  cl_ulong bytes = 0;
  clGetKernelWorkGroupInfo(clCreateKernel(program, "share", NULL), device, CL_KERNEL_LOCAL_MEM_SIZE,
                           sizeof bytes, &bytes, NULL);
  tell(bytes >= 8192, "local memory", "4096 bytes are reported as %ld", (long)bytes);

  const cl_long padded[2] = {0, 0};
  const cl_int status =
      clSetKernelArg(clCreateKernel(program, "take", NULL), 1, sizeof padded, padded);
  tell(status != CL_SUCCESS, "structs", "an argument with tail padding gives status %ld", status);
  return 0;
}
