#pragma once

#include <string>
#include <vector>

#include "harness/trial/trial.h"

// The kernels of a file that holds several.

namespace sgemm::grader {

// Those that are meant to multiply matrices, in the file's order: no transpose, pad or sum.
std::vector<std::string> multiplying_entries(const Candidate& file,
                                             const std::vector<Signature>& signatures);

// The file with that entry point. A manifest's launch stays only if it is for this kernel, as one
// that names no kernel is taken to be if the kernel `is_main`.
Candidate with_entry(Candidate file, const std::string& entry, bool is_main);

// The same, and as if none of the other `multiplying` kernels were there to mislead the inference.
Candidate alone_in_file(const Candidate& file, const std::string& entry, bool is_main,
                        const std::vector<std::string>& multiplying);

}  // namespace sgemm::grader
