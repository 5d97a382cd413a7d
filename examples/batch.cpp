// Three 2 x 2 matrices, each times its own transpose, and then that result squared.
//
//   c++ -std=c++20 batch.cpp $(pkg-config --cflags --libs sgemm)

#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#include <CL/opencl.hpp>
#include <iostream>
#include <sgemm/sgemm.hpp>

int main() try {
  const cl::CommandQueue queue = cl::CommandQueue::getDefault();
  std::vector<float> values = {1, 0, 0, 1, 1, 1, 0, 1, 1, 2, 3, 4};
  const cl::Buffer a(queue, values.begin(), values.end(), true);
  const cl::Buffer gram(CL_MEM_READ_WRITE, values.size() * sizeof(float));
  const cl::Buffer squared(CL_MEM_READ_WRITE, values.size() * sizeof(float));

  const sgemm::Event first = sgemm::gemm(queue(), {.m = 2,
                                                   .n = 2,
                                                   .k = 2,
                                                   .a = {a()},
                                                   .b = {a()},
                                                   .c = {gram()},
                                                   .transpose_b = true,
                                                   .batch = 3});
  const sgemm::Event second = sgemm::gemm(
      queue(), {.m = 2, .n = 2, .k = 2, .a = {gram()}, .b = {gram()}, .c = {squared()}, .batch = 3},
      {first.get()});
  second.wait();

  cl::copy(queue, squared, values.begin(), values.end());
  for (size_t i = 0; i < values.size(); i++) std::cout << values[i] << (i % 4 == 3 ? '\n' : ' ');
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
