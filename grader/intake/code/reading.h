#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "intake/code/host_code.h"

namespace sgemm::grader {

// What was taken from a submission, and why.
struct Receipt {
  std::string file;  // the kernel's path within the submission
  std::string host_file;
  bool late = false;
  std::vector<std::string> notes;
  std::vector<std::string> review;
  std::string runner_up;  // another kernel, which only its name has ruled out
  bool doubtful = false;  // the work, or its lateness, may not be what was taken
  std::string defines;    // the options that give the kernel the rubric's values
};

// A submission's code, screened and ready to compile.
struct SubmittedCode {
  Receipt receipt;
  std::optional<KernelFault> fault;  // `missing` or `refused`, and then there is no code
  Candidate kernel;
  std::optional<HostCode> host;  // if the rubric runs host code, and there is some
  std::string fingerprint;
  std::string text;                  // of the kernel's file as it was written, with its includes
  std::set<std::string> handed_out;  // its kernels that are the handout's
};

// Throws MachineError for a file that cannot be read.
SubmittedCode read_submission(const Submission& submission, const Rubric& rubric);

}  // namespace sgemm::grader
