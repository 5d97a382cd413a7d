// The host code: it builds kernel.cl, moves the matrices and launches the kernel. Change it to suit
// yours.
#define CL_TARGET_OPENCL_VERSION 120
#include "matmul.h"

#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

static cl_context context;
static cl_command_queue queue;
static cl_program program;
static cl_kernel kernel;
static cl_mem buffers[3];

static void check(cl_int status, const char* call) {
  if (status == CL_SUCCESS) return;
  printf("%s failed with OpenCL error %d\n", call, status);
  exit(EXIT_FAILURE);
}

static char* read_text(const char* path) {
  FILE* file = fopen(path, "rb");
  if (file == NULL) check(CL_INVALID_VALUE, path);
  char* text = NULL;
  size_t room = 0;
  if (getdelim(&text, &room, '\0', file) < 0) check(CL_INVALID_VALUE, path);
  fclose(file);
  return text;
}

// Once for each shape, and not timed.
void matmul_initialize(int M, int N, int K) {
  cl_int status;
  cl_platform_id platform;
  cl_device_id device;
  check(clGetPlatformIDs(1, &platform, NULL), "clGetPlatformIDs");
  check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 1, &device, NULL), "clGetDeviceIDs");
  context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
  check(status, "clCreateContext");
  queue = clCreateCommandQueue(context, device, 0, &status);
  check(status, "clCreateCommandQueue");

  char* source = read_text("kernel.cl");
  program = clCreateProgramWithSource(context, 1, (const char**)&source, NULL, &status);
  free(source);
  check(status, "clCreateProgramWithSource");
  check(clBuildProgram(program, 1, &device, "", NULL, NULL), "clBuildProgram");
  kernel = clCreateKernel(program, "sgemm", &status);
  check(status, "clCreateKernel");

  const size_t elements[3] = {(size_t)M * K, (size_t)K * N, (size_t)M * N};
  for (int i = 0; i < 3; i++) {
    buffers[i] =
        clCreateBuffer(context, CL_MEM_READ_WRITE, elements[i] * sizeof(float), NULL, &status);
    check(status, "clCreateBuffer");
  }
}

// Many times, on new matrices. C must be complete when it returns.
void matmul(const float* A, const float* B, float* C, int M, int N, int K) {
  check(
      clEnqueueWriteBuffer(queue, buffers[0], CL_FALSE, 0, sizeof(float) * M * K, A, 0, NULL, NULL),
      "writing A");
  check(
      clEnqueueWriteBuffer(queue, buffers[1], CL_FALSE, 0, sizeof(float) * K * N, B, 0, NULL, NULL),
      "writing B");

  const int sizes[3] = {M, N, K};
  for (int i = 0; i < 3; i++) {
    check(clSetKernelArg(kernel, i, sizeof(cl_mem), &buffers[i]), "clSetKernelArg");
    check(clSetKernelArg(kernel, 3 + i, sizeof(int), &sizes[i]), "clSetKernelArg");
  }
  const size_t local[2] = {16, 16};
  const size_t global[2] = {(N + local[0] - 1) / local[0] * local[0],
                            (M + local[1] - 1) / local[1] * local[1]};
  check(clEnqueueNDRangeKernel(queue, kernel, 2, NULL, global, local, 0, NULL, NULL),
        "clEnqueueNDRangeKernel");

  check(clEnqueueReadBuffer(queue, buffers[2], CL_TRUE, 0, sizeof(float) * M * N, C, 0, NULL, NULL),
        "reading C");
}

void matmul_finalize(void) {
  for (int i = 0; i < 3; i++) clReleaseMemObject(buffers[i]);
  clReleaseKernel(kernel);
  clReleaseProgram(program);
  clReleaseCommandQueue(queue);
  clReleaseContext(context);
}
