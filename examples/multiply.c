/* A 2 x 3 matrix times a 3 x 2 one, on your own queue and buffers.
 *
 *   cc multiply.c $(pkg-config --cflags --libs sgemm) */

#define CL_TARGET_OPENCL_VERSION 120
#include <sgemm/sgemm.h>
#include <stdio.h>

int main(void) {
  cl_platform_id platform = NULL;
  cl_device_id device = NULL;
  if (clGetPlatformIDs(1, &platform, NULL) != CL_SUCCESS ||
      clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL) != CL_SUCCESS) {
    fputs("no OpenCL device\n", stderr);
    return 1;
  }
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);

  float a[] = {1, 2, 3, 4, 5, 6};
  float b[] = {7, 8, 9, 10, 11, 12};
  float c[4];
  cl_mem a_buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof a, a, NULL);
  cl_mem b_buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof b, b, NULL);
  cl_mem c_buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, sizeof c, NULL, NULL);

  cl_event done = NULL;
  if (sgemm_gemm(SGEMM_ROW_MAJOR, SGEMM_NO_TRANSPOSE, SGEMM_NO_TRANSPOSE, 2, 2, 3, 1.0f, a_buffer,
                 0, 3, b_buffer, 0, 2, 0.0f, c_buffer, 0, 2, SGEMM_DEFAULT, queue, 0, NULL,
                 &done) != SGEMM_SUCCESS) {
    fprintf(stderr, "%s\n", sgemm_error_message());
    return 1;
  }
  clEnqueueReadBuffer(queue, c_buffer, CL_TRUE, 0, sizeof c, c, 1, &done, NULL);
  printf("%g %g\n%g %g\n", c[0], c[1], c[2], c[3]);

  clReleaseEvent(done);
  clReleaseMemObject(a_buffer);
  clReleaseMemObject(b_buffer);
  clReleaseMemObject(c_buffer);
  clReleaseCommandQueue(queue);
  sgemm_release(context);
  clReleaseContext(context);
  return 0;
}
