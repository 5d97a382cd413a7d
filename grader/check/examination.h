#pragma once

#include <set>

#include "check/checker.h"
#include "check/record.h"
#include "intake/rubric/rubric.h"

namespace sgemm::grader {

struct Scope {
  std::set<std::string> passed_over;  // kernels of the file that are not to be run
  bool is_brief = false;              // no more runs are made to explain a failure
};

// Checks the kernel that the checker's file is launched with. Throws MachineError.
Record examine(Checker& checker, const Rubric& rubric, const Scope& scope);

// The record of a submission on which no shape could be run.
Record stopped_by(const KernelFault& fault, const Source& source, const Rubric& rubric);

// The same for a kernel without host code, which may only lack what its host would have supplied.
Record stopped_alone(const KernelFault& fault, const Source& source, const Rubric& rubric);

}  // namespace sgemm::grader
