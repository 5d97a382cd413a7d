#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/worker/host_requests.h"
#include "intake/code/choosing.h"
#include "intake/rubric/rubric.h"

namespace sgemm::grader {

// A student's C or C++, ready to compile in a sandbox.
struct HostCode {
  // Whether its first function gets the matrices, so that it may copy them there and C back in its
  // last.
  bool starts_with_matrices = false;
  std::array<std::string, 3> functions;  // to initialise, multiply and finish
  // The first that builds is taken: the file with our headers; then with its own, and the files
  // beside it.
  std::vector<std::vector<SandboxFile>> builds;
  std::vector<SandboxFile> kernel_files;  // screened, for the host code to open
  Source kernels;  // all of those, by the line numbers that they give themselves
};

// The file that defines matmul or mat_mul, if any does.
std::optional<Choice> choose_host_code(const Submission& submission, const SubmittedFile& kernel);

// Throws a `refused` KernelFault, or MachineError.
HostCode read_host_code(const Submission& submission, const SubmittedFile& host,
                        const SubmittedFile& kernel, const Rubric& rubric);

}  // namespace sgemm::grader
